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
  inherit (builtins) elem fromJSON head isString match pathExists readFile toJSON;
  needed = path: advice:
    if pathExists path then path
    else throw "There is no ${baseNameOf path}. ${advice}, and `git add` it: Nix sees only the files that git tracks.";

  settings = fromJSON (readFile (needed (src + "/poly.json") "Run `poly init` in the folder that `src` names"));
  # `poly init` ends a project's name with random digits, which nobody wants to type.
  project = settings.project or "";
  plain = match "(.+)-[0-9a-f]{8}" project;
  given = if name != null then name else if plain != null then head plain else project;
  command =
    if isString given && match "[A-Za-z0-9][A-Za-z0-9._-]*" given != null then given
    else throw "${toJSON given} cannot name a command. Give `name`, or `project` in poly.json, letters, digits, dots, - and _.";

  package = poly.runScript command "program-step.js" {
    inherit keyringsPin poly rebuild;
    inherit (poly) node;
    name = command;
    keyrings = builtins.path {
      name = "keyrings.json";
      path = needed keyrings "Write it with `poly keys export`";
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
