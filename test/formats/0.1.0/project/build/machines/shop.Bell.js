export const description = JSON.parse("{\"name\":\"shop.Bell\",\"service\":true,\"fields\":[{\"name\":\"set\",\"shape\":{\"kind\":\"bool\",\"check\":null}},{\"name\":\"rung\",\"shape\":{\"kind\":\"bool\",\"check\":null}},{\"name\":\"tally\",\"shape\":{\"kind\":\"identity\",\"type\":\"Ref\u003cTally>\",\"standIns\":1,\"self\":false,\"none\":true}}],\"actions\":[{\"name\":\"Set\",\"params\":[],\"claims\":null,\"handled\":true},{\"name\":\"Ring\",\"params\":[],\"claims\":null,\"handled\":true}],\"effects\":[],\"properties\":[]}");
export const strings = JSON.parse("[]");
export const reasons = JSON.parse("[\"terminal\",\"outside-check-domain\",\"claims-unverified\",\"content-missing\",\"set\"]");
export const intentForms = JSON.parse("[{\"kind\":\"send\",\"action\":\"Add\",\"params\":[]},{\"kind\":\"after\",\"delayMs\":1000,\"action\":1,\"timer\":{\"name\":\"alarm\",\"index\":null}}]");
export const capacity = { writes: 1, intents: 3 };
const intentLengths = [2, 1];
const scratch = new Float64Array(0);
export function init(state) {
  state.set([0, 0, 0]);
}
export function step(state, action, data, at, facts, log) {
  switch (action) {
    case 0: return on0(state, data, at, facts, log);
    case 1: return on1(state, data, at, facts, log);
  }
  return -2;
}
function on0(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  if (!(!(state[0] !== 0) && !(state[2] === 0))) return 4;
  log.slots[writes] = 0; log.values[writes++] = 1;
  log.intents[intents++] = 0;
  log.intents[intents++] = state[2];
  log.intents[intents++] = 1;
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
function on1(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  log.slots[writes] = 1; log.values[writes++] = 1;
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
export function probeState(state, truths) {
  let probe = 0;
}
export function probeStep(state, post, action, data, at, outcome, log, truths) {
  let probe = 0;
}
