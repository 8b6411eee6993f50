# shellcheck shell=sh
# Stands in for external-dns where none is at hand: it serves the sync metrics, and touches no DNS.
# STAND_IN makes it crash, fail its syncs, or serve nothing.
if [ "$1" = respond ]; then
  while read -r line && [ "${#line}" -gt 1 ]; do :; done
  printf 'HTTP/1.0 200 OK\r\n\r\n'
  echo "external_dns_source_endpoints_total 3"
  if [ "$STAND_IN" = failing ]; then
    printf 'external_dns_registry_errors_total 1\nexternal_dns_controller_last_sync_timestamp_seconds 0\n'
  else
    echo "external_dns_controller_last_sync_timestamp_seconds $(/busybox date +%s)"
  fi
  exit
fi

trap 'exit 0' TERM
case $STAND_IN in
  crash)
    echo "time=\"$(/busybox date)\" level=fatal msg=\"refused: $(/busybox tail -n 1 "$AWS_SHARED_CREDENTIALS_FILE" | /busybox cut -d' ' -f3)\""
    exit 1
    ;;
  silent) /busybox sleep 100000 & ;;
  *) /busybox nc -ll -p 7979 -e /busybox sh "$0" respond & ;;
esac
wait
