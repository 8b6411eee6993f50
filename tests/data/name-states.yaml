# The state of a name. A line of `asks` is NAME TYPE TARGET SOURCE [SET or TTL], and `before` is what was asked and
# published earlier. A line of `zone` is NAME TYPE TARGET [SOURCE [OWNER]], which has an ownership record if it has a
# source. `@` is example.com, and `~` a space. `provider` is a fault: late, drops or alters. `states` and `records` are
# what the gate and the zone have after `seconds`, 8 by default. `says` is in one of the messages.
- {case: read back, asks: [a.@ A 192.0.2.1 ingress/x/i], zone: [a.@ A 192.0.2.1 ingress/x/i], states: [Published ingress/x/i]}
- case: capitals and final dots
  asks: [A.Example.COM. CNAME LB.example.net. crd/x/e]
  zone: [a.@ CNAME lb.example.net crd/x/e]
  records: [a.@ CNAME lb.example.net]
  states: [Published crd/x/e]
- {case: not read back yet, asks: [a.@ A 192.0.2.1 ingress/x/i], provider: late, states: [Pending ingress/x/i]}
- case: excluded
  settings: {domains: [{filterType: Exclude, matchType: Pattern, pattern: ^a\.}]}
  asks: [a.@ A 192.0.2.1 ingress/x/i]
  states: [OutsideDomains ingress/x/i]
  says: spec.domains excludes it
- case: not included
  settings: {domains: [{filterType: Include, matchType: Exact, name: Apps.Example.com.}]}
  asks: [a.@ A 192.0.2.1 ingress/x/i]
  states: [OutsideDomains ingress/x/i]
  says: includes only apps.example.com
- {case: no zone, asks: [printer A 192.0.2.1 crd/x/e], states: [NoZone crd/x/e], says: none of the zones example.com}
- case: another owner
  asks: [a.@ A 192.0.2.1 ingress/x/i]
  zone: [a.@ CNAME lb.example.net ingress/y/j blue]
  states: [OwnedByOther ingress/x/i]
  says: the owner "blue"
- {case: made by hand, asks: [a.@ A 192.0.2.1 ingress/x/i], zone: [a.@ A 192.0.2.9], states: [Unowned ingress/x/i], says: kubectl externaldns adopt public a.example.com}
- case: another record where the ownership record belongs
  asks: [a.@ A 192.0.2.1 ingress/x/i]
  zone: [p-a-a.@ TXT hello]
  records: [p-a-a.@ TXT hello]
  states: [Unowned ingress/x/i]
  says: where its ownership record belongs
- {case: an empty label, asks: [.a.@ A 192.0.2.1 crd/x/e], records: [], states: [InvalidName crd/x/e], says: a label is empty}
- {case: debris, asks: ["a-%!s(<nil>).@ A 192.0.2.1 crd/x/e"], records: [], states: [InvalidName crd/x/e], says: '"%" cannot be'}
- {case: an inner asterisk, asks: [a.*.@ A 192.0.2.1 crd/x/e], records: [], states: [InvalidName crd/x/e]}
- case: a typo in a live record's target deletes nothing
  asks: [a.@ CNAME 192.0.2.555 ingress/x/i]
  before: [a.@ A 192.0.2.5 ingress/x/i]
  states: [InvalidTarget ingress/x/i]
  says: the live record stays
- case: a stranger's typo keeps no record alive
  asks: [a.@ A 192.0.2.5. crd/y/e]
  before: [a.@ A 192.0.2.5 ingress/x/i]
  states: [InvalidTarget crd/y/e, Held ingress/x/i]
  says: its deletion waits for 120 s
- {case: refused, asks: [my_host.@ A 192.0.2.1 service/x/s], states: [Rejected service/x/s], says: no _ in}
- {case: taken and not there, asks: [a.@ A 192.0.2.1 service/x/s], provider: drops, seconds: 20, states: [NotApplied service/x/s]}
- case: stored in another form
  asks: [a.@ A 192.0.2.1 crd/x/e 60]
  provider: alters
  states: [NotApplied crd/x/e]
  says: not written again
- case: CreateOnly keeps the value
  settings: {policy: CreateOnly}
  asks: [a.@ A 192.0.2.2 ingress/x/i]
  zone: [a.@ A 192.0.2.1 ingress/x/i]
  states: [Policy ingress/x/i]
- case: UpsertOnly cannot replace a CNAME
  settings: {policy: UpsertOnly}
  asks: [a.@ A 192.0.2.2 ingress/x/i]
  zone: [a.@ CNAME lb.example.net ingress/x/i]
  states: [Policy ingress/x/i, Policy ingress/x/i]
  says: never deletes
- case: held
  settings: {protect: [a.example.com]}
  before: [a.@ A 192.0.2.1 ingress/x/i]
  asks: [a.@ A 192.0.2.2 ingress/x/i]
  states: [Held ingress/x/i]
  says: kubectl externaldns plan public
- case: a CNAME to itself
  before: [a.@ A 192.0.2.1 ingress/x/i]
  asks: [a.@ CNAME A.@. ingress/x/i]
  records: [a.@ A 192.0.2.1]
  states: [InvalidTarget ingress/x/i]
  says: the target is the name itself
- case: a CNAME that closes a loop
  before: [a.@ CNAME b.@ ingress/x/i, b.@ A 192.0.2.1 ingress/x/j]
  asks: [a.@ CNAME b.@ ingress/x/i, b.@ CNAME a.@ ingress/x/j]
  records: [a.@ CNAME b.example.com, b.@ A 192.0.2.1]
  states: [Published ingress/x/i, InvalidTarget ingress/x/j]
  says: leads back to the name
- case: below a delegation, but for glue
  zone: [sub.@ NS ns.sub.@]
  asks: [a.sub.@ A 192.0.2.1 ingress/x/i, ns.sub.@ A 192.0.2.1 ingress/x/glue]
  states: [Occluded ingress/x/i, Published ingress/x/glue]
  says: sub.example.com is delegated to other servers
- case: a zone below another is no delegation
  settings: {provider: GCP, zones: []}
  zone: [own.@ NS ns2.example.net, far.@ NS ns.example.org]
  asks: [a.far.@ A 192.0.2.1 ingress/x/far, a.own.@ A 192.0.2.1 ingress/x/own]
  states: [Occluded ingress/x/far, Published ingress/x/own]
- {case: below a DNAME, zone: [old.@ DNAME example.net], asks: [a.old.@ A 192.0.2.1 ingress/x/i], states: [Occluded ingress/x/i], says: a DNAME at}
- case: a type that the provider cannot write
  settings: {provider: Azure, recordTypes: [SRV]}
  asks: [_a._tcp.@ SRV 1~1~1~b.@. crd/x/e]
  records: []
  states: [InvalidTarget crd/x/e]
  says: cannot write SRV records
- case: a text that the provider would mangle
  settings: {provider: AWS, recordTypes: [TXT]}
  asks: [a.@ TXT grüße crd/x/e]
  records: []
  states: [InvalidTarget crd/x/e]
  says: only ASCII
- case: with tenants, no message lists the domains
  settings: {tenants: [{namespaces: [x], domains: [example.org]}], domains: [{filterType: Include, matchType: Exact, name: example.com}]}
  asks: [a.example.org A 192.0.2.1 ingress/x/i]
  states: [OutsideDomains ingress/x/i]
  says: spec.domains does not include it
- {case: an unmanaged type, asks: [a.@ TXT hello crd/x/e], states: [Filtered crd/x/e], says: spec.recordTypes}
- {case: an ownership record alone, zone: [a.@ A - ingress/x/i], states: [Leftover ingress/x/i]}
- case: without tenants, the addresses are merged
  asks: [a.@ A 192.0.2.2 ingress/b/i, a.@ A 192.0.2.1 ingress/x/i]
  before: [a.@ A 192.0.2.1 ingress/x/i]
  records: ["a.@ A 192.0.2.1, 192.0.2.2"]
  states: [Published ingress/b/i, Published ingress/x/i]
- case: v0.14 merges only Services
  settings: {dialect: V014}
  asks: [a.@ A 192.0.2.2 ingress/b/i, a.@ A 192.0.2.1 ingress/x/i]
  before: [a.@ A 192.0.2.1 ingress/x/i]
  states: [Published ingress/x/i, NameTaken ingress/b/i]
- {case: a further gate leaves other zones alone, settings: {position: Further}, asks: [a.example.org A 192.0.2.1 crd/x/e], states: []}
- case: the first gate speaks for a name in no zone
  settings: {position: First}
  asks: [a.example.net A 192.0.2.1 crd/x/net, a.example.org A 192.0.2.1 crd/x/org]
  states: [NoZone crd/x/org]
  says: none of the provider's zones

- case: the longest domain decides
  settings: &tenants
    recordTypes: [A, CNAME, TXT, NS]
    tenants:
      - {namespaces: [web, shop], domains: [Example.com.]}
      - {namespaces: [pay], domains: [pay.example.com]}
      - {namespaceSelector: {matchLabels: {tier: app}}, domains: ["{namespace}.apps.example.com"]}
  asks: [x.pay.@ A 192.0.2.1 ingress/pay/i, repay.@ A 192.0.2.1 ingress/web/i, PAY.@. A 192.0.2.1 ingress/web/j]
  states: [NotAllowed ingress/web/j, Published ingress/web/i, Published ingress/pay/i]
  says: to another tenant
- {case: in no entry, settings: *tenants, asks: [a.@ A 192.0.2.1 ingress/x/i], records: [], states: [NotAllowed ingress/x/i], says: in no entry}
- {case: no object, settings: *tenants, asks: [a.@ A 192.0.2.1], records: [], states: [NotAllowed -]}
- case: each namespace has its own subdomain
  settings: *tenants
  asks: ["*.app1.apps.@ A 192.0.2.1 ingress/app1/i", "*.apps.@ A 192.0.2.1 ingress/app1/j", x.app1.apps.@ A 192.0.2.1 ingress/app2/i]
  records: ["*.app1.apps.@ A 192.0.2.1"]
  states: [Published ingress/app1/i, NotAllowed ingress/app1/j, NotAllowed ingress/app2/i]
  says: only app2.apps.example.com
- case: no ownership record, by name or by text
  settings: *tenants
  asks:
    - p-a-shop.@ TXT hello crd/web/a
    - p-a-shop.@ CNAME x.example.net crd/web/b
    - p-x.@ TXT "herit"~"age=external-dns,external-dns/owner=us" crd/web/c
    - p-y.@ TXT \104eritage=external-dns crd/web/d
  records: []
  states: [NotAllowed crd/web/a, NotAllowed crd/web/b, NotAllowed crd/web/c, NotAllowed crd/web/d]
- {case: no delegation above another tenant, settings: *tenants, asks: [apps.@ NS ns.example.net crd/web/e], states: [NotAllowed crd/web/e]}
- case: the publisher keeps its name, whatever the type or set
  settings: *tenants
  asks: [a.@ A 192.0.2.1 ingress/web/i, a.@ A 192.0.2.2 ingress/shop/older, a.@ TXT hello crd/shop/e blue]
  before: [a.@ A 192.0.2.1 ingress/web/i]
  records: [a.@ A 192.0.2.1]
  states: [Published ingress/web/i, NameTaken crd/shop/e, NameTaken ingress/shop/older]
- case: of two newcomers the older wins
  settings: *tenants
  asks: [a.@ A 192.0.2.1 ingress/shop/i, a.@ A 192.0.2.2 ingress/web/older]
  states: [Published ingress/web/older, NameTaken ingress/shop/i]
- case: a tenant that has let go keeps it until its deletion is due
  settings: *tenants
  asks: [a.@ A 192.0.2.2 ingress/shop/i]
  before: [a.@ A 192.0.2.1 ingress/web/i]
  records: [a.@ A 192.0.2.1]
  states: [NameTaken ingress/shop/i, Held ingress/web/i]
  says: yet to be deleted
- case: then it is handed over
  settings: *tenants
  seconds: 130
  asks: [a.@ A 192.0.2.2 ingress/shop/i]
  before: [a.@ A 192.0.2.1 ingress/web/i]
  states: [Published ingress/shop/i]
- case: another writer keeps changing the record back
  asks: [a.@ A 192.0.2.1 ingress/x/i]
  provider: is overwritten
  seconds: 70
  states: [Contested ingress/x/i]
  says: another writer keeps changing the record back
