// All that runs in the browser. It asks for the view that the address names, again and again, and changes only what differs,
// so that focus, a selection and an open section outlast each refresh. The views are made, and made harmless, by the server.
export const SCRIPT = String.raw`
const [app, status] = ['app', 'status'].map((id) => document.getElementById(id));
const SLOT = 'poly-console ' + location.pathname;
let pass = '', turn = 0, timer, fading, shownPlace, shownText, waiting;

// Storage may be switched off. The pass then lasts as long as the page.
function storedPass() {
  try { return localStorage.getItem(SLOT) ?? pass; } catch { return pass; }
}

const ask = (path, secret, method) =>
  fetch(path, { method, headers: { 'Poly-Console': secret }, redirect: 'error', signal: AbortSignal.timeout(30000) });

async function enter(code) {
  const reply = await ask('enter', code, 'POST');
  if (!reply.ok) return;
  pass = (await reply.json()).pass;
  try { localStorage.setItem(SLOT, pass); } catch {}
}

function patch(old, fresh) {
  const ids = new Set([...fresh.children].map(({ id }) => id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  const wanted = [...fresh.childNodes];
  wanted.forEach((node, at) => {
    const there = old.childNodes[at];
    if (there?.nodeName !== node.nodeName || there.id !== node.id) return old.insertBefore(node, there ?? null);
    if (there.isEqualNode(node)) return;
    if (node.nodeType !== Node.ELEMENT_NODE) return there.replaceWith(node);
    for (const name of there.getAttributeNames()) if (name !== 'open' && !node.hasAttribute(name)) there.removeAttribute(name);
    for (const { name, value } of node.attributes) there.setAttribute(name, value);
    patch(there, node);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function say(text, isTrouble = false) {
  clearTimeout(fading);
  if (!isTrouble) fading = setTimeout(() => status.replaceChildren(), 6000);
  if (status.textContent !== text) status.textContent = text;
  document.body.classList.toggle('stale', isTrouble);
}

function show(place, text) {
  const fresh = new DOMParser().parseFromString(text, 'text/html');
  const count = Number(fresh.querySelector('[data-waiting]')?.dataset.waiting ?? 0);
  document.title = fresh.title;
  if (count > waiting) say(count + ' waiting in the inbox');
  waiting = count;
  if (place === shownPlace) patch(app, fresh.body);
  else {
    app.replaceChildren(...fresh.body.childNodes);
    const key = app.querySelector('[name=key]');
    if (key) key.value = new URLSearchParams(place.split('?')[1]).get('key') ?? '';
    if (shownPlace) app.querySelector('h1').focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  [shownPlace, shownText] = [place, text];
}

async function refresh() {
  clearTimeout(timer);
  const [mine, startedAt] = [++turn, performance.now()];
  try {
    const code = /^#code=([\w-]+)$/.exec(location.hash)?.[1];
    if (code) {
      history.replaceState(null, '', '#/inbox');
      await enter(code);
    }
    const place = /^#(\/[\w/-]+(?:\?.*)?)$/.exec(location.hash)?.[1] ?? '/inbox';
    const reply = await ask('view' + place, storedPass());
    const text = await reply.text();
    if (mine !== turn) return;
    if (!reply.headers.has('Poly-View')) throw new Error('not a view');
    if (document.body.classList.contains('stale')) say('');
    if (text !== shownText || place !== shownPlace) show(place, text);
  } catch {
    if (mine !== turn) return;
    say('The server does not answer, so this may be out of date. Trying again.', true);
  }
  // A view that is slow to make is asked for less often.
  timer = setTimeout(refresh, Math.min(30000, Math.max(2000, 10 * (performance.now() - startedAt))));
}

addEventListener('hashchange', refresh);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
app.addEventListener('submit', (event) => {
  event.preventDefault();
  location.hash = event.target.dataset.to + '?' + new URLSearchParams(new FormData(event.target));
});
app.addEventListener('click', async ({ target }) => {
  if (!target.matches('[data-copy]')) return;
  const command = target.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    say('Copied: ' + command.textContent.split(' ', 3).join(' '));
  } catch {
    say('The command is selected. Copy it with the keyboard.');
  }
});
refresh();
`;
