# The flake's outputs for a system whose toolchain is pinned.
system: pin:
let
  inherit (builtins) attrValues listToAttrs toJSON;
  input = import ./input.nix;
  sources = import ./sources.nix;
  local = { inherit system; allowSubstitutes = false; preferLocalBuild = true; };

  toolchain = input.added { name = "poly-toolchain"; hash = pin.narHash; mode = "recursive"; };

  # The toolchain's programs name a loader under /lib64, which the sandbox lacks. So the first step starts the loader.
  nodejs = derivation (local // {
    name = "poly-node";
    builder = "${toolchain}/${pin.loader}";
    args =
      let tools = [ "tools/files.ts" "tools/programs.ts" "tools/sandbox/node.ts" "tools/sandbox/patch.ts" "tools/sandbox/plan.ts" "tools/toolchain/pin.ts" ];
      in [ "--library-path" "${toolchain}/lib" "${toolchain}/bin/node" "${sources.only "poly-node-tools" tools}/tools/sandbox/node.ts" ];
    plan = toJSON { inherit toolchain pin; };
    passAsFile = [ "plan" ];
  });

  build = import ./build.nix {
    inherit system;
    node = "${nodejs}/bin/node";
    fetchTarball = { file, integrity, ... }: input.added { name = file; hash = integrity; mode = "flat"; };
  };
  inherit (build) poly tarballs;

  stepOnWholeSource = name: tool: plan: build.step name tool (plan // {
    inherit pin system tarballs toolchain;
    copies."." = sources.whole;
  });

  portable = stepOnWholeSource "poly-${poly.version}-${system}" "portable" { inherit poly; };
  check = script: { name = script; value = stepOnWholeSource "poly-${script}" "check" { inherit script; }; };
in
{
  packages = build.packages // build.wheels // {
    inherit nodejs poly portable;
    default = poly;
    release = stepOnWholeSource "poly-${poly.version}-release" "release" {
      inherit poly portable;
      source = sources.whole;
      wheels = attrValues build.wheels;
    };
  };

  checks = listToAttrs (map check [ "lint" "types" "test" ]);

  devShells.default = derivation (local // {
    name = "poly-shell";
    builder = "${nodejs}/shell/bash";
    args = [ "-c" ": > $out" ];
    outputs = [ "out" ];
    PATH = "${nodejs}/bin:${nodejs}/shell";
  });

  # What `npm run nix` reads and builds.
  internals = {
    inputs = { inherit toolchain; tarballs = attrValues tarballs; };
    sandbox-probe = build.runScript "poly-sandbox-probe" "probe-step.js" { };
  };
}
