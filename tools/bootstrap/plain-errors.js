// Importing this makes an error end the process with its message. POLY_TRACE=1 adds the stack.
process.on('uncaughtException', (error) => {
  console.error(`error: ${(process.env.POLY_TRACE && error.stack) || error.message}`);
  process.exit(1);
});
