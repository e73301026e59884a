# An outside input. Its store path follows from its name and hash alone, however the bytes arrive.
let
  fixed = { name, hash, mode }: how: derivation ({
    inherit name;
    system = "builtin";
    outputHash = hash;
    outputHashMode = mode;
    allowSubstitutes = false;
    preferLocalBuild = true;
  } // how);
in
{
  # `npm run nix` adds it to the store. The builder only runs when that has not happened, and its name is the message.
  added = input: fixed input { builder = "builtin:${input.name} is not fetched yet. Run: npm run nix"; };

  downloaded = input: url: fixed input {
    inherit url;
    builder = "builtin:fetchurl";
    impureEnvVars = [ "http_proxy" "https_proxy" "all_proxy" "no_proxy" ];
  };
}
