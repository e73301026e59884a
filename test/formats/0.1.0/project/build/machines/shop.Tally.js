export const description = JSON.parse("{\"name\":\"shop.Tally\",\"service\":true,\"fields\":[{\"name\":\"count\",\"shape\":{\"kind\":\"int\",\"bounds\":{\"min\":0,\"max\":3},\"check\":null}}],\"actions\":[{\"name\":\"Add\",\"params\":[],\"claims\":null,\"handled\":true}],\"effects\":[],\"properties\":[]}");
export const strings = JSON.parse("[]");
export const reasons = JSON.parse("[\"terminal\",\"outside-check-domain\",\"claims-unverified\",\"content-missing\"]");
export const intentForms = JSON.parse("[]");
export const capacity = { writes: 1, intents: 0 };
const intentLengths = [];
const scratch = new Float64Array(0);
export function init(state) {
  state.set([0]);
}
export function step(state, action, data, at, facts, log) {
  switch (action) {
    case 0: return on0(state, data, at, facts, log);
  }
  return -2;
}
function on0(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  log.slots[writes] = 0; log.values[writes++] = (((state[0] + 1) | 0) % (4 | 0) | 0);
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
export function probeState(state, truths) {
  let probe = 0;
}
export function probeStep(state, post, action, data, at, outcome, log, truths) {
  let probe = 0;
}
