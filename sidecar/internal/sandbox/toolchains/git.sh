# Stands in for git, at $real. The sandbox keeps git's settings as they are, and an
# install script that sets one, such as core.hooksPath, must not fail for that.
case " $* " in *" config "*) ;; *) exec "$real" "$@" ;; esac
{ said=$(LC_ALL=C "$real" "$@" 2>&1 >&3); } 3>&1
code=$?
case $said in
*"could not "*" config file "*": Device or resource busy"* | *"could not "*" config file "*": Read-only file system"* | \
	*"could not "*" config file "*": Permission denied"* | *"could not "*" config file "*": Operation not permitted"*)
	said="autodev: the sandbox does not save git's settings; to use one, pass it as git -c NAME=VALUE" code=0
	;;
esac
[ -z "$said" ] || printf '%s\n' "$said" >&2
exit $code
