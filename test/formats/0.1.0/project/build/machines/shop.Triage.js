export const description = JSON.parse("{\"name\":\"shop.Triage\",\"service\":true,\"fields\":[{\"name\":\"risk\",\"shape\":{\"kind\":\"union\",\"name\":\"Risk\",\"constructors\":[{\"name\":\"Low\",\"fields\":[]},{\"name\":\"High\",\"fields\":[]}],\"check\":null}},{\"name\":\"asking\",\"shape\":{\"kind\":\"bool\",\"check\":null}}],\"actions\":[{\"name\":\"Look\",\"params\":[{\"name\":\"size\",\"shape\":{\"kind\":\"int\",\"bounds\":{\"min\":0,\"max\":9},\"check\":null}}],\"claims\":null,\"handled\":true},{\"name\":\"Rated\",\"params\":[{\"name\":\"answer\",\"shape\":{\"kind\":\"union\",\"name\":\"Risk\",\"constructors\":[{\"name\":\"Low\",\"fields\":[]},{\"name\":\"High\",\"fields\":[]}],\"check\":null}}],\"claims\":null,\"handled\":true},{\"name\":\"Stuck\",\"params\":[],\"claims\":null,\"handled\":true}],\"effects\":[{\"name\":\"rate\",\"kind\":\"decision.rate\",\"class\":\"none\",\"params\":[{\"name\":\"size\",\"shape\":{\"kind\":\"int\",\"bounds\":{\"min\":0,\"max\":9},\"check\":null}}],\"attempts\":1,\"baseMs\":500,\"timeoutMs\":60000,\"idempotence\":null,\"oncePer\":[],\"completions\":[{\"outcome\":\"ok\",\"action\":1,\"args\":[{\"kind\":\"result\",\"field\":\"answer\"}]},{\"outcome\":\"failed\",\"action\":2,\"args\":[]}]}],\"properties\":[]}");
export const strings = JSON.parse("[]");
export const reasons = JSON.parse("[\"terminal\",\"outside-check-domain\",\"claims-unverified\",\"content-missing\",\"busy\"]");
export const intentForms = JSON.parse("[{\"kind\":\"emit\",\"effect\":0}]");
export const capacity = { writes: 2, intents: 2 };
const intentLengths = [2];
const scratch = new Float64Array(0);
export function init(state) {
  state.set([0, 0]);
}
export function step(state, action, data, at, facts, log) {
  switch (action) {
    case 0: return on0(state, data, at, facts, log);
    case 1: return on1(state, data, at, facts, log);
    case 2: return on2(state, data, at, facts, log);
  }
  return -2;
}
function on0(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  if (!!(state[1] !== 0)) return 4;
  log.slots[writes] = 1; log.values[writes++] = 1;
  log.intents[intents++] = 0;
  log.intents[intents++] = data[at];
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
function on1(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  log.slots[writes] = 1; log.values[writes++] = 0;
  log.slots[writes] = 0; log.values[writes++] = data[at];
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
function on2(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  log.slots[writes] = 1; log.values[writes++] = 0;
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
export function probeState(state, truths) {
  let probe = 0;
}
export function probeStep(state, post, action, data, at, outcome, log, truths) {
  let probe = 0;
}
