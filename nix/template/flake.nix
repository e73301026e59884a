{
  description = "An admitted Poly program";

  # Where your copy of Poly is.
  inputs.poly.url = "git+file:///path/to/poly";

  outputs = { self, poly }: {
    packages.x86_64-linux.default = poly.lib.buildProgram {
      # The folder with poly.json, poly.cert and build/.
      src = ./.;
      # Public keys, from `poly keys export keyrings.json`. They judge the build; a server judges by its own.
      keyrings = ./keyrings.json;
    };
  };
}
