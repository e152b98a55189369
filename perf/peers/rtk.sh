#!/bin/sh
# rtk has a filter for each tool. This picks the one that its hook would, and its log filter for the rest.
case "$COMMAND" in
  *pytest*) filter=pytest ;;
  *"cargo test"*) filter=cargo-test ;;
  *"go test"*) filter=go-test ;;
  *tsc*) filter=tsc ;;
  *vitest*) filter=vitest ;;
  grep* | rg*) filter=grep ;;
  find*) filter=find ;;
  "git log"*) filter=git-log ;;
  "git diff"*) filter=git-diff ;;
  "git status"*) filter=git-status ;;
  *) filter=log ;;
esac
exec rtk pipe --filter "$filter"
