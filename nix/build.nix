# Poly, from a Node and the lockfile's tarballs. There is no shell: Node is the builder of every step.
{ system, node, fetchTarball }:
let
  inherit (builtins)
    attrNames concatMap filter fromJSON genericClosure listToAttrs mapAttrs pathExists readDir readFile toJSON;
  sources = import ./sources.nix;
  manifest = fromJSON (readFile ../package.json);

  tarballs = mapAttrs (_: pin: pin // { path = fetchTarball pin; }) (import ./lockfile.nix system);

  bootstrap = sources.only "poly-bootstrap" [ "tools/bootstrap" ];

  runScript = name: script: plan: derivation {
    inherit name system;
    builder = node;
    args = [ "${bootstrap}/tools/bootstrap/${script}" ];
    plan = toJSON plan;
    passAsFile = [ "plan" ];
    # No cache is asked, so a build needs no network.
    allowSubstitutes = false;
    preferLocalBuild = true;
  };

  # Runs tools/sandbox/<tool>.ts in a folder made of `plan.copies`.
  step = name: tool: plan: runScript name "enter-step.js" (plan // { inherit tool; });
  stepTools = [ "tools/run.js" "tools/bootstrap" "tools/files.ts" "tools/programs.ts" "tools/sandbox/plan.ts" "tsconfig.json" ];

  modules = runScript "poly-node-modules" "modules-step.js" { inherit tarballs; };

  foldersWith = file: filter (folder: pathExists (../packages + "/${folder}/${file}")) (attrNames (readDir ../packages));
  folders = foldersWith "package.json";
  eachFolder = make: listToAttrs (map (folder: { name = folder; value = make folder; }) folders);
  rows = eachFolder (folder: fromJSON (readFile (../packages + "/${folder}/package.json")));
  folderOf = listToAttrs (map (folder: { name = rows.${folder}.name; value = folder; }) folders);

  # A package may import those in its row, and what they may.
  importsOf = folder: concatMap
    (name: if folderOf ? ${name} then [{ key = folderOf.${name}; }] else [ ])
    (attrNames (rows.${folder}.dependencies or { }));
  mayImport = folder: map (found: found.key) (genericClosure {
    startSet = importsOf folder;
    operator = found: importsOf found.key;
  });

  packages = eachFolder (folder: step folder "package" {
    inherit folder modules;
    copies."." = sources.only "poly-package-tools" (stepTools ++ [ "tools/typescript.ts" "tools/sandbox/package.ts" ]);
    source = sources.package folder;
    imports = listToAttrs (map (other: { name = rows.${other}.name; value = packages.${other}; }) (mayImport folder));
  });

  wheel = folder: step folder "wheel" {
    inherit modules;
    copies."." = sources.only "poly-wheel-tools" (stepTools ++ [ "tools/release/wheel.ts" "tools/sandbox/wheel.ts" ]);
    source = sources.package folder;
  };
  wheels = listToAttrs (map (folder: { name = folder; value = wheel folder; }) (foldersWith "pyproject.toml"));

  poly = step "poly-${manifest.version}" "poly" {
    inherit node tarballs;
    copies = listToAttrs (map (folder: { name = "packages/${folder}"; value = "${packages.${folder}}/source"; }) folders) // {
      "." = sources.only "poly-product" (stepTools ++ manifest.files ++ [
        "LICENSE"
        "README.md"
        "package.json"
        "package-lock.json"
        "tools/bundle.ts"
        "tools/miners"
        "tools/product"
        "tools/sandbox/poly.ts"
        "tools/typescript.ts"
      ]);
    };
  } // {
    pname = "poly";
    inherit (manifest) version;
    # For program.nix, whose step runs on this Poly's Node and system.
    inherit node runScript;
    meta = { inherit (manifest) description; mainProgram = "poly"; };
  };
in
{
  inherit packages poly runScript step tarballs wheels;
}
