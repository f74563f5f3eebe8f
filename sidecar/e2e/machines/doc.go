// Package machines tests a swarm on several machines: network namespaces that the
// tests make inside their own, each with a home and a clone, around one bare
// remote and a real etcd with mutual TLS. The agents are scripted. It needs Linux.
package machines
