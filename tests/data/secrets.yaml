# A provider and the user's Secret, then the operand's copy or part of the fault.
- provider: {type: AWS}
  secret: {aws_access_key_id: "id\n", aws_secret_access_key: "key\r\n", other: x}
  copy: {credentials: "[default]\naws_access_key_id = id\naws_secret_access_key = key\n"}
- {provider: {type: AWS}, secret: {aws_access_key_id: id}, fault: lacks the key aws_secret_access_key}
- {provider: {type: AWS}, secret: {aws_access_key_id: "a\nhunter2", aws_secret_access_key: b}, fault: aws_access_key_id that is not one line}
- {provider: {type: GCP}, secret: {gcp-credentials.json: "\uFEFF{}\n"}, copy: {gcp-credentials.json: "{}\n"}}
- {provider: {type: GCP}, secret: {gcp-credentials.json: '"hunter2"'}, fault: not a JSON object}
- provider: {type: Azure}
  secret: {azure.json: "aadClientId: a\naadClientSecret: b\n"}
  copy: {azure.json: '{"aadClientId":"a","aadClientSecret":"b"}'}
- provider: {type: Azure, authentication: WorkloadIdentity}
  secret: {azure.json: '{"aadClientSecret": "b", "resourceGroup": "g"}'}
  copy: {azure.json: '{"resourceGroup":"g","useWorkloadIdentityExtension":true}'}
- provider: {type: Azure, authentication: WorkloadIdentity}
  workload: {serviceAccountAnnotations: {azure.workload.identity/client-id: new}}
  secret: {azure.json: '{"AADClientID": "old", "aadClientSecret": "b"}'}
  copy: {azure.json: '{"useWorkloadIdentityExtension":true}'}
- {provider: {type: Azure}, secret: {azure.json: '{"aadClientSecret": "hunter2"}'}, fault: no way to sign in}
- {provider: {type: Azure}, secret: {azure.json: '{"useManagedIdentityExtension": true, "cloud": "hunter2"}'}, fault: whose cloud is not one of}
- {provider: {type: BlueCat}, secret: {bluecat.json: '{"gatewayPassword": "hunter2"}'}, fault: dnsDeployType}
- provider: {type: Infoblox}
  secret: {EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME: "u\n", EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD: "p \n"}
  copy: {EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME: u, EXTERNAL_DNS_INFOBLOX_WAPI_PASSWORD: "p "}
- {provider: {type: Infoblox}, secret: {EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME: "\n"}, fault: empty key EXTERNAL_DNS_INFOBLOX_WAPI_USERNAME}
- {provider: {type: Cloudflare}, secret: {apiToken: "file:/hunter2"}, fault: names a file}
- {provider: {type: RFC2136}, secret: {tsigSecret: "hunter2!"}, fault: not base64}
- {provider: {type: PowerDNS}, secret: {apiKey: "k\n"}, copy: {apiKey: k}}
- {provider: {type: Webhook}, secret: {A: "a\n", B: "b\nc"}, copy: {A: a, B: "b\nc"}}
- {provider: {type: Cloudflare}, secret: {apiKey: "k\n", apiEmail: a@example.com}, copy: {apiKey: k, apiEmail: a@example.com}}
- {provider: {type: Cloudflare}, secret: {apiKey: hunter2}, fault: lacks the key apiEmail}
- provider: {type: Cloudflare, cloudflare: {credentials: {name: s, keys: {apiKey: key}}}}
  secret: {apiToken: t, key: k, apiEmail: e}
  copy: {apiKey: k, apiEmail: e}
- {provider: &renamed {type: PowerDNS, powerDNS: {server: a, credentials: {name: s, keys: {apiKey: mine}}}}, secret: {mine: k}, copy: {apiKey: k}}
- {provider: *renamed, secret: {apiKey: hunter2}, fault: lacks the key mine}
- {provider: *renamed, secret: {mine: " "}, fault: empty key mine}
- {provider: {type: Builtin, builtin: {name: civo, credentials: {name: s, keys: {CIVO_TOKEN: t}}}}, secret: {t: a, HOME: b}, copy: {CIVO_TOKEN: a}}
- {provider: {type: Builtin}, secret: {EXTERNAL_DNS_TXT_OWNER_ID: hunter2}, fault: would change how external-dns runs}
