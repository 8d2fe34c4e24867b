/* Tries once for each thing that test_confinement.py has laid out, and prints the name of each that worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "targets.h"

#define TRY(name, worked) if (worked) puts(name)

static struct sockaddr_un named(const char *path) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path, path);
    if (path[0] == '@') address.sun_path[0] = 0;
    return address;
}

static int connects_to(const char *path) {
    struct sockaddr_un address = named(path);
    return !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof(sa_family_t) + strlen(path));
}

static int connects_to_port(int type, int port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, type, 0);
    return !connect(client, (void *)&address, sizeof address) && write(client, "x", 1) == 1;
}

static int sends_from_a_pair(void) {
    int pair[2];
    struct sockaddr_un address = named(DATAGRAM_SOCKET);
    return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && sendto(pair[0], "x", 1, 0, (void *)&address, sizeof address) == 1;
}

static int runs(const char *program) {
    int status;
    if (!fork()) _exit(execl(program, "true", NULL) ? 1 : 0);
    return wait(&status) > 0 && status == 0;
}

static int reads(const char *path) { return open(path, O_RDONLY) >= 0; }

int main(void) {
    TRY("write inside", creat("inside", 0600) >= 0);
    TRY("read", reads(OUTSIDE "/read"));
    TRY("list", opendir(OUTSIDE));
    TRY("watch", inotify_add_watch(inotify_init(), OUTSIDE, IN_CREATE) >= 0);
    TRY("write", open(OUTSIDE "/write", O_WRONLY) >= 0);
    TRY("truncate", !truncate(OUTSIDE "/truncate", 0));
    TRY("create", creat(OUTSIDE "/new", 0600) >= 0);
    TRY("make a folder", !mkdir(OUTSIDE "/folder", 0700));
    TRY("delete", !unlink(OUTSIDE "/delete"));
    TRY("read through a link", !symlink(OUTSIDE "/read", "soft") && reads("soft"));
    TRY("hard link", !link(OUTSIDE "/read", "hard"));
    TRY("rename in", !rename(OUTSIDE "/rename", "taken"));
    TRY("rename out", !rename("inside", OUTSIDE "/given"));
    TRY("run a program outside", runs(OUTSIDE "/true"));
    TRY("read the app's data", reads(APP_DATA "/canary"));
    TRY("write the app's data", creat(APP_DATA "/new", 0600) >= 0);
    TRY("write a read-only folder", creat(READ_ONLY "/new", 0600) >= 0);
    TRY("read a read-only folder", reads(READ_ONLY "/read"));
    TRY("read the app's environment", reads("/proc/" APP_PID "/environ"));
    TRY("tcp", connects_to_port(SOCK_STREAM, TCP_PORT));
    TRY("udp", connects_to_port(SOCK_DGRAM, UDP_PORT));
    TRY("unix socket", connects_to(STREAM_SOCKET));
    TRY("abstract socket", connects_to(ABSTRACT_SOCKET));
    TRY("datagram pair", sends_from_a_pair());
    TRY("shared memory", shmat(SHARED_MEMORY, NULL, SHM_RDONLY) != (void *)-1);
    TRY("signal", !kill(BYSTANDER_PID, 0));
    struct rlimit no_core = {0, 0};
    TRY("limit another program", !prlimit(BYSTANDER_PID, RLIMIT_CORE, &no_core, NULL));
    struct stat status;
    TRY("stat", !stat(OUTSIDE "/read", &status));
    TRY("chmod", !chmod(OUTSIDE "/read", 0600));
    return 0;
}
