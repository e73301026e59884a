# The npm tarballs that a system needs, by the path that npm installs each to. The lockfile is their only pin.
system:
let
  inherit (builtins) any attrNames elem elemAt filter fromJSON listToAttrs match readFile replaceStrings substring;
  entries = (fromJSON (readFile ../package-lock.json)).packages;

  parts = match "([^-]+)-(.+)" system;
  cpu = { x86_64 = "x64"; aarch64 = "arm64"; i686 = "ia32"; armv7l = "arm"; powerpc64le = "ppc64"; }.${elemAt parts 0}
    or (elemAt parts 0);

  # npm's rule: a list names what is allowed or, with "!", what is not.
  allows = value: list:
    !elem "!${value}" list && (elem value list || !any (item: substring 0 1 item != "!") list);

  installedName = path: match "(.*/)?node_modules/((@[^/]+/)?[^/]+)" path;

  isNeeded = path:
    let entry = entries.${path};
    in installedName path != null && !(entry.link or false) && !(entry.inBundle or false)
      && allows (elemAt parts 1) (entry.os or [ ]) && allows cpu (entry.cpu or [ ]) && allows "glibc" (entry.libc or [ ]);

  describe = path:
    let entry = entries.${path};
    in rec {
      name = entry.name or (elemAt (installedName path) 1);
      inherit (entry) version;
      integrity =
        if match "sha512-[^ ]+" (entry.integrity or "") != null then entry.integrity
        else throw "package-lock.json has no SHA-512 integrity for ${name}@${version}. Install it again with npm.";
      bin = entry.bin or { };
      # As `npm pack` names it.
      file = "${replaceStrings [ "@" "/" ] [ "" "-" ] name}-${version}.tgz";
    };
in
listToAttrs (map (path: { name = path; value = describe path; }) (filter isNeeded (attrNames entries)))
