package gate

import (
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

const (
	publishes = "publishes or releases"
	deploys   = "deploys, or changes what is deployed"
	destroys  = "destroys data or infrastructure"
	drops     = "drops a database or its data"
)

// irreversibleList holds a program, its subcommands in order, and any option that
// must be there. Commas part alternatives, and * matches anything.
var irreversibleList = []struct{ does, command string }{
	{publishes, "npm,pnpm,yarn,bun,lerna,changeset,deno,jsr publish,unpublish,deprecate"},
	{publishes, "npm dist-tag add,rm"},
	{publishes, "yarn npm publish"},
	{publishes, "npm,pnpm,yarn,bun run,run-script publish,publish:*,release,release:*"},
	{publishes, "pnpm,yarn release,release:*"},
	{publishes, "semantic-release,release-it,np,publish.sh,release.sh"},
	{publishes, "cargo publish,yank"},
	{publishes, "cargo release --execute,-x"},
	{publishes, "poetry,uv,flit,hatch,pdm,maturin,vsce,ovsx,make,just,task publish,unpublish"},
	{publishes, "twine,cabal upload"},
	{publishes, "gem,nuget,helm,docker,podman,buildah,oras,hg push,yank"},
	{publishes, "docker,podman image,compose,manifest push"},
	{publishes, "docker,podman build,buildx --push"},
	{publishes, "dotnet nuget push,delete"},
	{publishes, "dart,flutter pub publish"},
	{publishes, "pod trunk push"},
	{publishes, "mix hex.publish"},
	{publishes, "goreleaser release"},
	{publishes, "gh,glab release create,upload,edit"},
	{publishes, "gh,glab pr,mr create,merge"},
	{publishes, "gh,glab repo,gist create"},
	{deploys, "gh workflow run"},
	{deploys, "npm,pnpm,yarn,bun run,run-script deploy,deploy:*"},
	{deploys, "pnpm,yarn,just,task,rake,mix deploy,deploy:*,deploy-*"},
	{deploys, "make deploy-*"},
	{deploys, "deploy,deploy.sh,deploy.py,deploy.js,deploy.mjs,deploy.ts,deploy.ps1,deploy-*.sh,ansible-playbook,gh-pages"},
	{deploys, "vercel,netlify,netlify-cli,firebase,firebase-tools,fly,flyctl,wrangler,serverless,sls,sam,cdk,sst,eb,kamal deploy"},
	{deploys, "vercel --prod"},
	{deploys, "wrangler pages,versions deploy"},
	{deploys, "cap * deploy"},
	{deploys, "mkdocs gh-deploy"},
	{deploys, "terraform,tofu,terragrunt,helmfile apply"},
	{deploys, "pulumi,railway up"},
	{deploys, "kubectl,oc apply,replace,patch,scale,drain,set"},
	{deploys, "kubectl,oc rollout restart,undo"},
	{deploys, "helm install,upgrade,rollback"},
	{deploys, "gcloud,aws,az,docker,supabase * deploy"},
	{deploys, "aws lambda,ecs,cloudformation update-*,create-*"},
	{deploys, "supabase db push"},
	{destroys, "terraform,tofu,terragrunt,pulumi,cdk,fly,flyctl destroy"},
	{destroys, "terraform,tofu state rm,push"},
	{destroys, "kubectl,oc,helm delete,uninstall"},
	{destroys, "serverless,sls,sst,vercel remove,rm"},
	{destroys, "heroku *:destroy,pg:reset"},
	{destroys, "fly,flyctl apps,volumes destroy"},
	{destroys, "aws * delete-*,terminate-*,rm,rb"},
	{destroys, "aws s3 sync --delete"},
	{destroys, "gsutil rm,rb"},
	{destroys, "gh,glab,gcloud,az,doctl * delete"},
	{destroys, "gcloud,az,doctl * * delete"},
	{destroys, "docker,podman volume rm,prune"},
	{destroys, "docker,podman system prune --volumes"},
	{destroys, "mkfs,mkfs.*,wipefs"},
	{destroys, "crontab -r"},
	{drops, "dropdb"},
	{drops, "mysqladmin drop"},
	{drops, "rails,rake,sequelize,sequelize-cli db:drop*,db:reset,db:purge"},
	{drops, "prisma migrate reset"},
	{drops, "prisma db push --force-reset,--accept-data-loss"},
	{drops, "manage.py,django-admin flush,reset_db"},
	{drops, "artisan migrate:fresh,migrate:reset,db:wipe"},
	{drops, "mix ecto.drop,ecto.reset"},
	{drops, "supabase db reset --linked"},
	{drops, "dotnet ef database drop"},
}

var (
	dryRunFlag     = text.Pattern(`^(--help|--dry-?run(=(true|client|server))?)$`)
	databaseClient = text.Pattern(`^(psql|mysql|mariadb|mongo|mongosh|redis-cli|valkey-cli|sqlcmd|cqlsh|clickhouse-client|dropdb)$`)
	droppingQuery  = text.Pattern(`(?i)\b(drop\s+(database|schema|table|keyspace)|truncate\s+[\w"]+|dropDatabase|flushall|flushdb)\b|\.drop\(\)`)
	buildPublishes = text.Pattern(`^(deploy|release:perform|(.*:)?publish(Plugins|ToSonatype|ToMavenCentral)?)$`)
	loopbackURL    = text.Pattern(`^(https?://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])([:/]|$)`)
)

// listed says what a command does if it is on the list, and else returns "".
func listed(program string, args []string, input string) (does string) {
	switch {
	case isDryRun(program, args):
		return ""
	case databaseClient().MatchString(program) && droppingQuery().MatchString(strings.Join(args, " ")+" "+input):
		return drops
	case program == "make" && slices.Contains(args, "deploy") && optionValue(args, "-C") != "deploy":
		return deploys
	case isOneOf("mvn,mvnw,gradle,gradlew", program) && slices.ContainsFunc(args, buildPublishes().MatchString):
		return publishes
	case isOneOf("curl,gh", program) && strings.EqualFold(optionValue(args, "-X", "--request", "--method"), "DELETE"):
		if !slices.ContainsFunc(args, loopbackURL().MatchString) {
			return destroys
		}
	case isOneOf("docker,docker-compose,podman,kubectl", program) && slices.Contains(args, "exec"):
		if client := slices.IndexFunc(args, databaseClient().MatchString); client >= 0 {
			return listed(args[client], args[client+1:], input)
		}
	}
	for _, entry := range irreversibleList {
		programs, rest, _ := strings.Cut(entry.command, " ")
		if isOneOf(programs, program) && hasSubcommands(args, strings.Fields(rest)) {
			return entry.does
		}
	}
	return ""
}

// isDryRun reports whether a command only says what it would do.
func isDryRun(program string, args []string) bool {
	own := map[string][]string{"make": {"-n"}, "goreleaser": {"--snapshot"}, "ansible-playbook": {"--check", "--syntax-check"}}
	return slices.ContainsFunc(args, dryRunFlag().MatchString) || hasOption(args, "", own[program]...) || slices.Equal(args, []string{"--version"})
}

func isOneOf(patterns, word string) bool {
	return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool { return matches(pattern, word) })
}

// hasSubcommands passes over options, and over a word after one, which may be its value.
func hasSubcommands(args, wanted []string) bool {
	if len(wanted) == 0 {
		return true
	}
	if isOption(wanted[0]) {
		return slices.ContainsFunc(args, func(arg string) bool { return isOneOf(wanted[0], arg) })
	}
	for i, arg := range args {
		switch {
		case isOption(arg):
		case isOneOf(wanted[0], arg) && hasSubcommands(args[i+1:], wanted[1:]):
			return true
		case i == 0 || !isOption(args[i-1]) || strings.Contains(args[i-1], "="):
			return false
		}
	}
	return false
}

// Publishes reports whether a command line publishes or releases anything.
func Publishes(line string) bool {
	return slices.ContainsFunc(Classify(line, Place{}).Irreversible, func(step Irreversible) bool { return step.Does == publishes })
}
