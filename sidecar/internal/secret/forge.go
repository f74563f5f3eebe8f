package secret

// ForgeTokens names the variables that hold the user's login to a forge.
var ForgeTokens = []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
