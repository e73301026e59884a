# Parts of the source tree. A step that is given only what it reads is not redone when something else changes.
let
  inherit (builtins) any elem match stringLength substring;
  root = toString ../.;
  within = folder: path: substring 0 (stringLength folder + 1) "${path}/" == "${folder}/";

  # Git already hides these from a flake, but a plain folder has no git.
  litter = path: elem (baseNameOf path) [ "node_modules" ".poly" "__pycache__" ".mypy_cache" ".ruff_cache" ];
  generated = path:
    litter path
    || match "\\.git|\\.nix|dist|release|result(-[^/]*)?" path != null;

  filtered = name: keep: builtins.path {
    inherit name;
    path = ../.;
    filter = absolute: _:
      let path = substring (stringLength root + 1) (stringLength absolute) absolute;
      in !generated path && keep path;
  };
in
{
  whole = filtered "poly-source" (_: true);

  only = name: paths: filtered name (path: any (wanted: within wanted path || within path wanted) paths);

  package = folder: builtins.path {
    name = "${folder}-source";
    path = ../packages + "/${folder}";
    filter = path: _: path != "${root}/packages/${folder}/test" && !litter path;
  };
}
