const FATAL_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

const lastWishes = new Set<() => void>();

function grantLastWishes(): void {
  for (const wish of lastWishes) wish();
}

function onFatalSignal(signal: NodeJS.Signals): void {
  // With another listener the signal is not fatal, and the launch is aborted or goes on.
  if (process.listenerCount(signal) > 1) return;
  grantLastWishes();
  process.off(signal, onFatalSignal).kill(process.pid, signal);
}

/** A child in a session of its own would outlive this process. Gives the function that withdraws the wish. */
export function beforeDying(wish: () => void): () => void {
  const listen = (change: 'on' | 'off'): void => {
    process[change]('exit', grantLastWishes);
    for (const signal of FATAL_SIGNALS) process[change](signal, onFatalSignal);
  };
  if (lastWishes.add(wish).size === 1) listen('on');
  return () => {
    if (lastWishes.delete(wish) && lastWishes.size === 0) listen('off');
  };
}
