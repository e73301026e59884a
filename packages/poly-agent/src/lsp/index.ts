import type { Server } from '@poly-lang/api/commands';
import { Failure } from '@poly-lang/core';

export const serve: Server = () => Promise.reject(new Failure('This build has no language server.'));
