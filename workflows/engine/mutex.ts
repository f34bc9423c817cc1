import { condition } from '@temporalio/workflow';

/** Lets work through one piece at a time, in the order in which it comes. */
export class Mutex {
  private readonly waiting: object[] = [];

  async run<T>(work: () => Promise<T>): Promise<T> {
    const place = {};
    this.waiting.push(place);
    try {
      await condition(() => this.waiting[0] === place);
      return await work();
    } finally {
      this.waiting.splice(this.waiting.indexOf(place), 1);
    }
  }
}
