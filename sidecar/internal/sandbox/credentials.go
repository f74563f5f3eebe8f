package sandbox

import (
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/proc"
)

// credentialPaths are where, in a home folder, programs keep logins and private data.
const credentialPaths = `.ssh .gnupg .netrc .git-credentials .config/git/credentials .password-store .local/share/keyrings .pki
	.aws .azure .config/gcloud .kube .docker .config/containers/auth.json .terraform.d/credentials.tfrc.json .vault-token .oci .fly .config/doctl .config/rclone .s3cfg
	.config/gh .config/hub .config/glab-cli .config/op .config/heroku .config/netlify .config/.wrangler .local/share/com.vercel.cli
	.pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings-security.xml .cache/huggingface/token .pgpass .my.cnf
	.mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge .config/Slack .config/Code snap/firefox snap/chromium .var/app
	.bash_history .zsh_history .local/share/fish/fish_history .psql_history .mysql_history .python_history .node_repl_history
	Library/Cookies Library/Safari Library/Mail Library/Messages`

// Credentials hides the user's logins to everything but agents' programs.
func Credentials(env []string) (policy Policy) {
	paths := strings.Fields(credentialPaths)
	for _, browser := range []string{"Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge", "Arc", "Slack", "Code"} {
		paths = append(paths, "Library/Application Support/"+browser)
	}
	for _, path := range paths {
		policy.Hide = append(policy.Hide, filepath.Join(proc.Home(env), path))
		if inConfig, ok := strings.CutPrefix(path, ".config/"); ok && proc.Getenv(env, "XDG_CONFIG_HOME") != "" {
			policy.Hide = append(policy.Hide, filepath.Join(proc.Getenv(env, "XDG_CONFIG_HOME"), inConfig))
		}
	}
	for _, name := range []string{"GNUPGHOME", "KUBECONFIG", "DOCKER_CONFIG", "GH_CONFIG_DIR", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "NETRC"} {
		policy.Hide = append(policy.Hide, filepath.SplitList(proc.Getenv(env, name))...)
	}
	return policy
}
