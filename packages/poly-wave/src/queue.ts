/** First in, first out. `Array.shift` copies a long array on every call. */
export class Queue<T> {
  private items: T[] = [];
  private next = 0;

  get size(): number {
    return this.items.length - this.next;
  }

  push(item: T): void {
    this.items.push(item);
  }

  /** The queue must not be empty. */
  shift(): T {
    const item = this.items[this.next++];
    if (this.next * 2 >= this.items.length) {
      this.items = this.items.slice(this.next);
      this.next = 0;
    }
    return item;
  }
}
