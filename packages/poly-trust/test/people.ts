import { changeKeyrings, EMPTY_LOG, newPrivateKey, publicKeyText, signerOf } from '@poly-lang/trust';

export const [alice, bob] = ['alice', 'bob'].map((name) => signerOf(name, 'person', newPrivateKey()));
export const bot = signerOf('bot', 'agent', newPrivateKey());

export const adding = ({ name, kind, privateKey }, claims = {}) => ({
  change: 'add',
  name,
  kind,
  publicKey: publicKeyText(privateKey),
  claims,
});

export const change = (log, signer, what) => changeKeyrings(log, signer, what, new Date(0));

export const TEAM = [alice, bob, bot].reduce((log, key) => change(log, alice, adding(key)), EMPTY_LOG);
