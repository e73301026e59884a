/** A `Pool` of the `pg` package, of any copy of version 8. It is published, so it names none of that package's types. */
export interface PostgresPool {
  readonly totalCount: number;
  connect(): Promise<unknown>;
}
