/** Takes from every address in `text` the two places where a credential is put: before the host, and the query. */
export function redact(text: string): string {
  if (!text.includes('//') && !text.includes('@')) return text;
  // Yarn Berry encodes an address in a locator, and pnpm spells one with plus signs in a folder's name.
  return text
    .replace(/::__archiveUrl=\S*/g, '')
    .replace(/\+{3}[^\s/]*/g, (address) => address.replace(/^\+{3}.*@/, '+++').replace(/\+\w+=.*/, ''))
    .replace(/\/\/(?:[^\s/]*@|[^\s/:@]*:(?!\d+\/)[^\s@]*@)/g, '//')
    .replace(/(\/\/[^\s?]*)\?[^\s#]*/g, '$1')
    .replace(/(?<![^\s`])[^\s/:@`]+:[^\s/@]+@(?=[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}[/:])/g, '');
}

/** The same data, with every string in it redacted. */
export const redacted = <T>(data: T): T =>
  JSON.parse(JSON.stringify(data, (_, value) => (typeof value === 'string' ? redact(value) : value)));
