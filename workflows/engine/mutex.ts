import { condition } from '@temporalio/workflow';

/** Runs one piece of work at a time, first come, first served. */
export class Mutex {
  private readonly waiting: object[] = [];

  async run<T>(work: () => Promise<T>): Promise<T> {
    const token = {};
    this.waiting.push(token);
    try {
      await condition(() => this.waiting[0] === token);
      return await work();
    } finally {
      this.waiting.splice(this.waiting.indexOf(token), 1);
    }
  }
}
