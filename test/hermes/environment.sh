# Sourced. `use_environment NAME` puts a virtual environment with the packages in NAME.txt first on the PATH.
use_environment() {
  local pins="test/hermes/$1.txt" folder="$PWD/.cache/$1"
  if ! cmp -s "$pins" "$folder/pins.txt"; then
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement "$pins"
    cp "$pins" "$folder/pins.txt"
  fi
  export PATH="$folder/bin:$PATH"
}
