#!/usr/bin/env bash
# Puts what `pytest -m stack` runs into .stack/, and skips what is there. Starts nothing.
# Needs Debian with Go, Maven and a JDK, npm, and either Docker Compose or micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD/.stack
mkdir -p "$root"

# step NAME INPUT: runs install_NAME unless it has already finished with the same INPUT.
step() {
    [ "$(cat "$root/$1.done" 2>/dev/null)" = "$2" ] && return
    echo "Installing $1 into .stack/$1"
    rm -rf "${root:?}/$1" "$root/$1.done"
    mkdir "$root/$1"
    "install_$1"
    echo "$2" >"$root/$1.done"
}

install_collector() {
    go run go.opentelemetry.io/collector/cmd/builder@v0.165.0 --config stack/collector-builder.yaml
}

# Unpacked, not installed: installing would start both as services.
install_debian() (
    cd "$root/debian"
    if [ "$(id -u)" = 0 ]; then apt-get update -qq; fi
    apt-get download -qq $debian_packages
    for package in *.deb; do dpkg-deb --extract "$package" .; done
    rm ./*.deb
)

install_kafka() {
    mvn -q -B -f stack/kafka-pom.xml -DoutputDirectory="$root/kafka" \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
}

# Grafana publishes its schema as TypeScript types. The tests read it as JSON Schema.
install_grafana() (
    cd "$root/grafana"
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix . $grafana_packages
    types=node_modules/@grafana/schema/dist/types/raw
    convert() { node_modules/.bin/ts-json-schema-generator --no-type-check --path "$1" --out "$2.json"; }
    convert $types/dashboard/x/types.gen.d.ts dashboard
    for panel in stat timeseries bargauge; do
        convert $types/composable/$panel/panelcfg/x/types.gen.d.ts $panel
    done
)

install_compose() {
    if docker compose version >/dev/null 2>&1; then
        mkdir "$root/compose/bin"
        printf '#!/bin/sh\nexec docker compose "$@"\n' >"$root/compose/bin/docker-compose"
        chmod +x "$root/compose/bin/docker-compose"
    else
        rmdir "$root/compose"
        micromamba create -q -y -p "$root/compose" -c conda-forge docker-compose
    fi
}

debian_packages="prometheus prometheus-alertmanager"
grafana_packages="@grafana/schema@13.2.3 ts-json-schema-generator@2.4.0"

step debian "$debian_packages"
step kafka "$(cksum <stack/kafka-pom.xml)"
step grafana "$grafana_packages"
step compose docker-compose
step collector "$(cksum <stack/collector-builder.yaml)"

# Debian's Alertmanager reads its templates from this fixed place. Writing there needs root, once.
templates=/usr/share/prometheus/alertmanager
[ -e $templates/default.tmpl ] || install -D -m 644 -t $templates "$root/debian$templates"/*.tmpl
