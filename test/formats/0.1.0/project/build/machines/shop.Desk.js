export const description = JSON.parse("{\"name\":\"shop.Desk\",\"service\":true,\"fields\":[{\"name\":\"phase\",\"shape\":{\"kind\":\"union\",\"name\":\"Phase\",\"constructors\":[{\"name\":\"Idle\",\"fields\":[]},{\"name\":\"Paying\",\"fields\":[]},{\"name\":\"Paid\",\"fields\":[]},{\"name\":\"Unpaid\",\"fields\":[]}],\"check\":null}}],\"actions\":[{\"name\":\"Ask\",\"params\":[{\"name\":\"order\",\"shape\":{\"kind\":\"identity\",\"type\":\"OrderId\",\"standIns\":2,\"self\":false,\"none\":false}},{\"name\":\"amount\",\"shape\":{\"kind\":\"int\",\"bounds\":{\"min\":0,\"max\":100000},\"check\":{\"kind\":\"values\",\"values\":[0,20,21,77,78,100,101],\"disclosed\":true},\"quantity\":\"Cents\"}},{\"name\":\"to\",\"shape\":{\"kind\":\"identity\",\"type\":\"Content\",\"standIns\":2,\"self\":false,\"none\":true}}],\"claims\":null,\"handled\":true},{\"name\":\"Done\",\"params\":[],\"claims\":null,\"handled\":true},{\"name\":\"Failed\",\"params\":[],\"claims\":null,\"handled\":true}],\"effects\":[{\"name\":\"pay\",\"kind\":\"bank.pay\",\"class\":\"irreversible\",\"params\":[{\"name\":\"order\",\"shape\":{\"kind\":\"identity\",\"type\":\"OrderId\",\"standIns\":2,\"self\":false,\"none\":true}},{\"name\":\"amount\",\"shape\":{\"kind\":\"int\",\"bounds\":{\"min\":0,\"max\":100000},\"check\":{\"kind\":\"values\",\"values\":[0,20,21,77,78,100,101],\"disclosed\":true},\"quantity\":\"Cents\"}},{\"name\":\"to\",\"shape\":{\"kind\":\"identity\",\"type\":\"Content\",\"standIns\":2,\"self\":false,\"none\":true}}],\"attempts\":1,\"baseMs\":500,\"timeoutMs\":30000,\"idempotence\":{\"kind\":\"header\",\"header\":\"Idempotency-Key\",\"windowMs\":86400000},\"oncePer\":[\"order\"],\"completions\":[{\"outcome\":\"ok\",\"action\":1,\"args\":[]},{\"outcome\":\"failed\",\"action\":2,\"args\":[]}]}],\"properties\":[]}");
export const strings = JSON.parse("[]");
export const reasons = JSON.parse("[\"terminal\",\"outside-check-domain\",\"claims-unverified\",\"content-missing\",\"busy\",\"idle\"]");
export const intentForms = JSON.parse("[{\"kind\":\"emit\",\"effect\":0}]");
export const capacity = { writes: 1, intents: 4 };
const intentLengths = [4];
const scratch = new Float64Array(0);
export function init(state) {
  state.set([0]);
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
  if (data[at] === 0) return 1;
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  if (!!(state[0] === 1)) return 4;
  log.slots[writes] = 0; log.values[writes++] = 1;
  log.intents[intents++] = 0;
  log.intents[intents++] = data[at];
  log.intents[intents++] = data[at + 1];
  log.intents[intents++] = data[at + 2];
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
function on1(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  if (!(state[0] === 1)) return 5;
  log.slots[writes] = 0; log.values[writes++] = 2;
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
function on2(state, data, at, facts, log) {
  if (facts & 2) return 3;
  let writes = 0, intents = 0;
  if (!(state[0] === 1)) return 5;
  log.slots[writes] = 0; log.values[writes++] = 3;
  log.writeCount = writes; log.intentsLength = intents;
  return -1;
}
export function probeState(state, truths) {
  let probe = 0;
}
export function probeStep(state, post, action, data, at, outcome, log, truths) {
  let probe = 0;
}
