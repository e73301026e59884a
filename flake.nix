{
  description = "Poly: a language for the stateful core of software, and a checker that explores every reachable state";

  # There are no inputs. pins/ and package-lock.json name every outside byte by its hash; see docs/nix.md.
  outputs = { self }:
    let
      inherit (builtins) fromJSON mapAttrs readFile;
      pinned = mapAttrs (import ./nix/pinned.nix) (fromJSON (readFile ./pins/toolchain.json)).systems;
      eachSystem = output: mapAttrs (_: outputs: outputs.${output}) pinned;
    in
    {
      packages = eachSystem "packages";
      checks = eachSystem "checks";
      devShells = eachSystem "devShells";
      legacyPackages = eachSystem "internals";

      lib.mkPoly = import ./nix/mk-poly.nix;
      lib.buildProgram = import ./nix/program.nix self.packages;

      templates.default = {
        # A plain path is refused by `nix flake check` where the store is not at /nix/store.
        path = builtins.path { name = "poly-template"; path = ./nix/template; };
        description = "Package your admitted Poly program";
      };

      overlays.default = final: prev: {
        poly-lang = self.lib.mkPoly {
          inherit (final) nodejs;
          npmRegistry = final.config.npmRegistry or (throw
            "Poly's overlay needs config.npmRegistry: the URL that `npm config get registry` prints.");
        };
      };
    };
}
