import { mkdir, open, readlink, realpath, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheHome } from '../state/paths.js';

// At each start the server hashes the file that the kernel ran, which for conda-forge's build of
// 600 MB takes a core for a second. Started through the system's loader, it hashes that instead.

const HEADER_BYTES = 4096;
const LOADER = /^\/lib(64)?\/ld-linux-[\w-]+\.so\.\d$/;

/** The loader that a Linux program names in its header; a script or a static program has none. */
async function loaderOf(program: string): Promise<string | undefined> {
  const file = await open(program);
  const { buffer } = await file.read(Buffer.alloc(HEADER_BYTES)).finally(() => file.close());
  const header = buffer.toString('latin1');
  const names = header.startsWith('\x7fELF') ? header.split('\0') : [];
  return names.find((name) => LOADER.test(name));
}

/** A quicker command for the program, if it has one. `ps` still shows it as `temporal`. */
export async function throughLoader(program: string): Promise<string[] | null> {
  try {
    const loader = await loaderOf(program);
    if (!loader) return null;

    const link = join(cacheHome(), 'temporal', 'loader', 'temporal');
    await mkdir(dirname(link), { recursive: true });
    await symlink(loader, link).catch(() => {});
    return (await readlink(link)) === loader ? [link, await realpath(program)] : null;
  } catch {
    return null;
  }
}
