# A user's admitted program as a package. See docs/deploy.md.
pinned:
{ src
, keyrings
, keyringsPin ? null
, name ? null
, rebuild ? false
, system ? "x86_64-linux"
, poly ? pinned.${system}.default or (throw
    "Poly's toolchain is not pinned for ${system}. Give buildProgram a `poly` that `lib.mkPoly` has built.")
}:
let
  inherit (builtins) elem fromJSON hashFile head isString length match pathExists readFile split toJSON;

  manifest = src + "/build/manifest.json";
  digests = src + "/build/poly.sha256";
  # A changed one may not be JSON. Nix would stop without naming it, where the step says what is wrong.
  isAsBuilt = pathExists manifest && pathExists digests
    && length (split (hashFile "sha256" manifest) (readFile digests)) > 1;
  project = if isAsBuilt then (fromJSON (readFile manifest)).project else "program";
  # `poly init` ends a project's name with random digits, which nobody wants to type.
  plain = match "(.+)-[0-9a-f]{8}" project;
  command =
    if name == null then (if plain == null then project else head plain)
    else if isString name && match "[A-Za-z0-9][A-Za-z0-9._-]*" name != null then name
    else throw "${toJSON name} cannot name a command. Give `name` only letters, digits, dots, - and _.";

  package = poly.runScript command "program-step.js" {
    inherit keyringsPin poly rebuild;
    inherit (poly) node;
    name = command;
    keyrings = builtins.path {
      name = "keyrings.json";
      path = if pathExists keyrings then keyrings else throw
        "There is no ${baseNameOf keyrings}. Write it with `poly keys export`, and `git add` it: Nix sees only the files that git tracks.";
    };
    # Where there is no git to hide it, .poly/ would put a private key and a store where everyone can read them.
    source = builtins.path {
      name = "${command}-source";
      path = src;
      filter = path: type:
        !elem (baseNameOf path) [ ".poly" ".git" "node_modules" ]
        && !(type == "symlink" && match "result(-.*)?" (baseNameOf path) != null);
    };
  };
in
package // {
  pname = command;
  folder = "${package}/share/${command}";
  meta.mainProgram = command;
}
