# Poly for any system, built with the caller's Node. Nix downloads the tarballs and holds them to the lockfile's hashes.
{ nodejs, npmRegistry, system ? nodejs.stdenv.hostPlatform.system or nodejs.system }:
let
  registry = builtins.head (builtins.match "(.*[^/])/*" npmRegistry);
in
(import ./build.nix {
  inherit system;
  node = "${nodejs}/bin/node";
  fetchTarball = { name, version, integrity, file, ... }:
    (import ./input.nix).downloaded { name = file; hash = integrity; mode = "flat"; }
      "${registry}/${name}/-/${baseNameOf name}-${version}.tgz";
}).poly
