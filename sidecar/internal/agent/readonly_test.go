package agent

import "testing"

func TestOnlyPlainReadingCountsAsReading(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"git log --oneline -5", "git --no-pager diff 'HEAD~1' -- '*.go' | head -n 50", "git -C sub status 2>&1",
			"git show HEAD@{1}:a.txt", "git branch --show-current", "git stash list", "cd sub && ls -l; pwd # look",
			`grep -rn "é b" . 2>/dev/null | sort -k2 | uniq -c`, "sed -n '10,$p' a.txt", "find . -name '*.go'", "wc -l < a.txt",
		},
		false: {
			"rm a.txt", "ls; rm a.txt", "ls | tee a.txt", "ls > a.txt", "ls >& a.txt", "ls >> a.txt", "(ls && touch b)",
			"echo $(rm a.txt)", "echo \"`rm a.txt`\"", "cat <(rm a.txt)", "$EDITOR a.txt", "PAGER=rm git log", "./ls", "ls 'open",
			"git", "git -C", "git commit -m x", "git checkout .", "git stash", "git branch new", "git -c core.pager=rm log",
			"git diff --output=a.txt", `git diff "--out"put=a.txt`, `git diff --o\utput=a.txt`, "git grep -Orm one",
			"find . -delete", "find . -exec rm {} +", "sort -o a.txt a.txt", "uniq a.txt b.txt", "rg --pre rm one",
			"sed -i s/a/b/ a.txt", "sed -n 1p -i a.txt", "sed -n 'w b.txt' a.txt", "sh -c 'rm a.txt'",
		},
	} {
		for _, line := range lines {
			if OnlyReads(line) != want {
				t.Errorf("OnlyReads(%q) is not %v", line, want)
			}
		}
	}
}
