#!/bin/sh
# A short tour on the notes of a made-up shop. All of it stays in a scratch folder, which is removed at the end.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export MEMFOLD_HOME="$scratch/home" MEMFOLD_STORE="$scratch/teapot-shop"

step() {
  printf '\n$ %s\n' "$1"
  eval "$1"
}

memfold init "$MEMFOLD_STORE" --layout claude
step 'memfold remember "Staging listens on port 8443, behind the VPN." --title "Staging port"'
step 'memfold remember "Test against a real database, never a mock." --title "No database mocks" --type feedback \
    --why "A mock hid the broken migration in TEA-207." --how "Start Postgres before the suite."'
step 'memfold remember "每週五晚上備份資料庫。" --title "備份計畫" --type reference'
step 'memfold recall "which port does staging use?"'
step 'memfold recall TEA-207'
step 'memfold recall 資料庫備份時間'
step 'memfold remember "Staging listens on port 9443, behind the VPN." --title "Staging port" --dry-run'
step 'memfold context'
