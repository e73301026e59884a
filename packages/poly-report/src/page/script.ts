/** The page's one script. It is the same for every program, and reads a program's text only as data. */
export const SCRIPT = `
for (const witness of document.querySelectorAll('.witness')) {
  const all = (selector) => [...witness.querySelectorAll(selector)];
  const [controls] = all('.controls');
  if (!controls) continue;
  const [steps, cells] = [all('li[data-step]'), all('[data-row]')];
  const initial = cells.map((cell) => cell.textContent);
  const changes = steps.map((step) => JSON.parse(step.dataset.changes));
  const last = steps.length - 1;
  let now = 0;
  const targets = { First: () => 0, Back: () => Math.max(0, now - 1), Next: () => Math.min(last, now + 1), Last: () => last };
  const keys = new Map([['Home', 'First'], ['ArrowLeft', 'Back'], ['ArrowRight', 'Next'], ['End', 'Last']]);

  const reveal = (pane, part, margin = 8) => {
    if (!pane || !part) return;
    const [outer, inner] = [pane.getBoundingClientRect(), part.getBoundingClientRect()];
    const gap = (from, to) => Math.min(inner[from] - outer[from] - margin, Math.max(0, inner[to] - outer[to] + 24));
    pane.scrollBy(gap('left', 'right'), gap('top', 'bottom'));
  };
  const go = (place) => {
    now = place;
    const values = [...initial];
    for (const [row, value] of changes.slice(0, now + 1).flat()) values[row] = value;
    const changed = new Set(changes[now].map(([row]) => row));
    cells.forEach((cell, row) => {
      cell.textContent = values[row];
      cell.parentNode.classList.toggle('changed', changed.has(row));
    });
    for (const part of all('[data-step]')) part.classList.toggle('now', Number(part.dataset.step) === now);
    steps.forEach((step, at) => step.firstChild.setAttribute('aria-current', at === now && 'step'));
    for (const button of all('[data-move]')) button.setAttribute('aria-disabled', targets[button.dataset.move]() === now);
    all('output')[0].textContent = steps[now].dataset.label;
    reveal(all('ol')[0], steps[now]);
    reveal(all('.state')[0], all('.changed')[0]);
    reveal(all('.sequence')[0], all('.event.now rect')[0], 48);
  };

  witness.addEventListener('click', ({ target }) => {
    const { move, step } = target.closest('[data-move], [data-step]')?.dataset ?? {};
    if (move || step) go(move ? targets[move]() : Number(step));
  });
  witness.addEventListener('keydown', (event) => {
    if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(targets[keys.get(event.key)]());
    if (event.target.closest('li')) steps[now].firstChild.focus({ preventScroll: true });
  });
  controls.hidden = false;
  go(0);
}

// Not every browser opens a closed listing to show a line of it.
addEventListener('click', ({ target }) => {
  const link = target.closest('a[href^="#file-"]');
  if (link) document.getElementById(link.hash.slice(1))?.closest('details').setAttribute('open', '');
});
`;
