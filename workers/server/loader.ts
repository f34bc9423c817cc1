import { mkdir, open, readlink, realpath, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheHome } from '../../system/paths.js';

// At each start the server hashes the file that the kernel ran, which for conda-forge's build of
// 600 MB takes a core for a second. Started through the system's loader, it hashes that instead.

const HEADER_BYTES = 8192;
const ELF_64_LITTLE_ENDIAN = '\x7fELF\x02\x01';
const PT_INTERP = 3;

/** The loader that a Linux program names in its header; a script or a static program has none. */
async function loaderOf(program: string): Promise<string | null> {
  const file = await open(program);
  const { buffer } = await file.read(Buffer.alloc(HEADER_BYTES)).finally(() => file.close());
  if (!buffer.toString('latin1').startsWith(ELF_64_LITTLE_ENDIAN)) return null;

  const long = (at: number): number => Number(buffer.readBigUInt64LE(at));
  const [table, size, count] = [long(32), buffer.readUInt16LE(54), buffer.readUInt16LE(56)];
  for (let entry = table; entry < table + size * count; entry += size) {
    if (buffer.readUInt32LE(entry) !== PT_INTERP) continue;
    const [start, length] = [long(entry + 8), long(entry + 32)];
    return buffer.toString('utf8', start, start + length - 1);
  }
  return null;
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
