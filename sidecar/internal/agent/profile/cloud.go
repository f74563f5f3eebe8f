package profile

import (
	"cmp"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// Bedrock opens the user's AWS login to a program that reaches its model there.
func Bedrock(env []string) sandbox.Policy {
	aws := filepath.Join(proc.Home(env), ".aws")
	needs := protocol.Sandbox{
		Env: []string{"AWS_*"}, Hosts: []string{"sts.amazonaws.com"},
		Read:  append(named(env, "AWS_SHARED_CREDENTIALS_FILE"), aws),
		Write: []string{filepath.Join(aws, "sso", "cache")},
	}
	region := cmp.Or(proc.Getenv(env, "AWS_REGION"), proc.Getenv(env, "AWS_DEFAULT_REGION"), "us-east-1")
	for _, service := range []string{"bedrock", "bedrock-runtime", "sts", "oidc", "portal.sso"} {
		needs.Hosts = append(needs.Hosts, service+"."+region+".amazonaws.com")
	}
	return sandbox.Policy{Sandbox: needs}
}

// Vertex opens the user's application default credentials to a program that reaches its model in Google Cloud.
func Vertex(env []string) sandbox.Policy {
	const variable = "GOOGLE_APPLICATION_CREDENTIALS"
	gcloud := cmp.Or(proc.Getenv(env, "CLOUDSDK_CONFIG"), filepath.Join(proc.Home(env), ".config", "gcloud"))
	return sandbox.Policy{Sandbox: protocol.Sandbox{
		Env:   []string{variable},
		Read:  append(named(env, variable), filepath.Join(gcloud, "application_default_credentials.json")),
		Hosts: []string{"*aiplatform.googleapis.com", "oauth2.googleapis.com", "sts.googleapis.com", "iamcredentials.googleapis.com"},
	}}
}

// named lists the file that a variable names, if it does.
func named(env []string, variable string) []string {
	if path := proc.Getenv(env, variable); filepath.IsAbs(path) {
		return []string{path}
	}
	return nil
}
