// From this folder, since only its `import()`s are kept out of the bundle of `poly check`.
export const loadPolicyCheck = () => import('./policy-check.ts');
export const loadHints = () => import('./hints.ts');
