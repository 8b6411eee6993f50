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
