// Who calls: the holder of a key of the keyrings, or the subject of a listed issuer. Both present a JWT.
// A key signs records too. A record's signed bytes start with "DSSEv1 ", and a JWT's hold no space, so neither passes for the other.
import { type IssuerPlan, type JsonObject, showDuration } from '@poly-lang/core';
import {
  createLocalJWKSet,
  decodeJwt,
  decodeProtectedHeader,
  errors,
  type JWTPayload,
  type JWTVerifyOptions,
  jwtVerify,
  SignJWT,
} from 'jose';
import { DEV_NAME, type KeyEntry, type KeyKind, type Keyrings, type Signer } from './keys.ts';

export const TOKEN_LIFE_MS_MAX = 3_600_000;

const TOKEN_TYPE = 'poly-caller+jwt';
const SUBJECT_LENGTH_MAX = 255;
/** How far the clock of whoever made a token may be from ours. */
const CLOCK_ERROR_SECONDS = 30;
/** None is symmetric, so a public key is never taken for a secret. */
const ISSUER_ALGORITHMS = [
  'EdDSA',
  'Ed25519',
  ...['ES', 'PS', 'RS'].flatMap((family) => [256, 384, 512].map((bits) => family + bits)),
];

export interface Identity {
  readonly kind: KeyKind;
  /** A key's name, or `issuer#subject`. No key's name has a `#`, so no subject passes for one. */
  readonly name: string;
  readonly issuer: string | null;
  readonly claims: JsonObject;
}

/** The words hold nothing of the token. */
export type Judgement = Identity | { readonly refused: string };

export interface TokenTrust {
  readonly project: string;
  readonly issuers: readonly IssuerPlan[];
  /** Asked at each use. */
  readonly keyrings: () => Keyrings;
}

const audienceOf = (project: string): string => `urn:poly-lang:project:${project}`;

const seconds = (ms: number): number => Math.floor(ms / 1000);

export function signToken(signer: Signer, project: string, expiresAt: number): Promise<string> {
  return new SignJWT({ sub: signer.name, aud: audienceOf(project), exp: seconds(expiresAt) })
    .setProtectedHeader({ alg: 'EdDSA', typ: TOKEN_TYPE, kid: signer.id })
    .sign(signer.privateKey);
}

/** What was signed as `dev` stays so, even if its key is slipped into a keyring under another name. */
function entryOf(keyrings: Keyrings, id: unknown, claimedName: unknown): KeyEntry | string {
  const entry = typeof id === 'string' ? keyrings.find(id) : undefined;
  if (claimedName === DEV_NAME && !entry?.dev)
    return "A development key counts only with `--dev`, in the folder that has it. Use a person's or an agent's key.";
  return entry ?? 'The key is not in the keyrings. Have a person add it with `poly keys add`.';
}

function identityOf({ kind, name, claims, revoked, recovery }: KeyEntry): Judgement {
  if (revoked) return { refused: `The key ${name} is revoked. Use another.` };
  if (recovery) return { refused: `The key ${name} is a recovery key, which only changes the keyrings. Use another.` };
  return { kind, name, issuer: null, claims: { id: name, ...claims } };
}

/** For a caller in this process, who has shown the private key itself. */
export function identifySigner(signer: Signer, keyrings: Keyrings): Judgement {
  const entry = entryOf(keyrings, signer.id, signer.name);
  return typeof entry === 'string' ? { refused: entry } : identityOf(entry);
}

function whyInvalid(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'The token has expired. Get a new one.';
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.reason !== 'check_failed')
      return `The token's \`${error.claim}\` is missing or malformed. Get a new one.`;
    if (error.claim === 'aud') return 'The token is for another project or audience. Get one for this.';
    if (error.claim === 'nbf') return 'The token is not valid yet. Wait, or set the clocks right.';
  }
  return "The token's signature is not that of a trusted key, by an algorithm that the key allows. Get a new one.";
}

async function judgeOwn(token: string, entry: KeyEntry, project: string, now: number): Promise<Judgement> {
  const { payload } = await jwtVerify(token, entry.publicKey, {
    algorithms: ['EdDSA'],
    audience: audienceOf(project),
    requiredClaims: ['exp'],
    currentDate: new Date(now),
  });
  if (Number(payload.exp) <= seconds(now + TOKEN_LIFE_MS_MAX) + CLOCK_ERROR_SECONDS) return identityOf(entry);
  return { refused: `A token lasts at most ${showDuration(TOKEN_LIFE_MS_MAX)}. Get one that ends sooner.` };
}

type Judge = (token: string, now: number) => Promise<Judgement>;

function issuerJudge({ issuer, audience, caller, keys }: IssuerPlan): Judge {
  const keySet = createLocalJWKSet({ keys: [...keys] });
  /** While an issuer changes its key, a token with no `kid` fits several. */
  async function verified(token: string, options: JWTVerifyOptions): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, keySet, options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      for await (const key of error) {
        try {
          return (await jwtVerify(token, key, options)).payload;
        } catch (each) {
          if (!(each instanceof errors.JWSSignatureVerificationFailed)) throw each;
        }
      }
      throw error;
    }
  }
  return async (token, now) => {
    const claims = await verified(token, {
      algorithms: ISSUER_ALGORITHMS,
      issuer,
      audience,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_ERROR_SECONDS,
      currentDate: new Date(now),
    });
    const { sub } = claims;
    if (typeof sub !== 'string' || sub === '' || sub.length > SUBJECT_LENGTH_MAX)
      return {
        refused: `The token's \`sub\` must be a string of 1 to ${SUBJECT_LENGTH_MAX} characters. Get a new one.`,
      };
    return { kind: caller, name: `${issuer}#${sub}`, issuer, claims: { id: sub, ...(claims as JsonObject) } };
  };
}

function unverified(token: string): (JWTPayload & { readonly typ: unknown; readonly kid: unknown }) | undefined {
  try {
    const { typ, kid } = decodeProtectedHeader(token);
    return { ...decodeJwt(token), typ, kid };
  } catch {
    return undefined;
  }
}

/** The function rejects only where the keyrings cannot be read, and then nobody is let in by a key. */
export function createAuthenticator(trust: TokenTrust): (token: string, now?: number) => Promise<Judgement> {
  const judges = new Map<unknown, Judge>(trust.issuers.map((plan) => [plan.issuer, issuerJudge(plan)]));
  const refuse = (error: unknown): Judgement => ({ refused: whyInvalid(error) });
  return async (token, now = Date.now()) => {
    const claimed = unverified(token);
    if (!claimed) return { refused: 'The token is not a JWT. `poly token` makes one.' };
    if (claimed.typ === TOKEN_TYPE) {
      const entry = entryOf(trust.keyrings(), claimed.kid, claimed.sub);
      return typeof entry === 'string' ? { refused: entry } : judgeOwn(token, entry, trust.project, now).catch(refuse);
    }
    const judge = judges.get(claimed.iss);
    if (judge) return judge(token, now).catch(refuse);
    return { refused: "poly.json does not list the token's issuer. Add it under `issuers`, or use `poly token`." };
  };
}
