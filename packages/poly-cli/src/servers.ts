import type { Server, ServerName } from '@poly-lang/api/commands';

export const SERVERS: Record<ServerName, () => Promise<{ readonly serve: Server }>> = {
  lsp: () => import('@poly-lang/agent/lsp'),
  watch: () => import('@poly-lang/agent/watch'),
  mcp: () => import('@poly-lang/agent/mcp'),
  'run-mcp': () => import('@poly-lang/agent/run-mcp'),
};
