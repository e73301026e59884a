// A file of its own in the bundle, which only a refused program loads.
export { withHints } from '@poly-lang/lang/hints';
