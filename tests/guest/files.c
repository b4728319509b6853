/* The file system in memory. */
#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#define FAILS(call, error) (errno = 0, CHECK((call) == -1 && errno == (error)))

static void put(const char *path, const char *text)
{
	FILE *stream = fopen(path, "w");

	CHECK(stream && fputs(text, stream) >= 0 && !fclose(stream));
}

static bool holds(const char *path, const char *text)
{
	char found[64] = "";
	int fd = open(path, O_RDONLY);

	return read(fd, found, sizeof(found) - 1) >= 0 && !close(fd) && !strcmp(found, text);
}

static struct stat status_of(const char *path)
{
	struct stat status;

	CHECK(!stat(path, &status));
	return status;
}

CASE(streams)
{
	FILE *stream = tmpfile();
	char pattern[] = "/tmp/fileXXXXXX";
	int number = 0;

	CHECK(stream && fprintf(stream, "%d", 1234) == 4 && !fseek(stream, 1, SEEK_SET));
	CHECK(fscanf(stream, "%d", &number) == 1 && number == 234 && ftell(stream) == 4);
	CHECK(!isatty(fileno(stream)) && !fclose(stream));
	put("log", "one");
	CHECK((stream = fopen("log", "a")) && fputs("two", stream) >= 0 && !fclose(stream));
	CHECK(holds("log", "onetwo") && !fopen("log", "wx") && errno == EEXIST && !remove("log"));
	CHECK(!close(mkstemp(pattern)) && !remove(pattern));
	put("/dev/null", "lost");
	CHECK(holds("/dev/null", ""));
}

CASE(random_edits_match_an_array)
{
	static char model[40000], found[sizeof(model)], data[9000];
	int fd = open("model", O_RDWR | O_CREAT, 0600);
	long size = 0;

	for (int step = 1; step <= 300; step++) {
		long length = random() % sizeof(data) + 1;
		long offset = random() % (sizeof(model) - length);

		if (step % 3) {
			memset(data, step, length);
			CHECK_EQUAL(lseek(fd, offset, SEEK_SET), offset);
			CHECK_EQUAL(write(fd, data, length), length);
			memcpy(model + offset, data, length);
			size = offset + length > size ? offset + length : size;
		} else {
			CHECK(!ftruncate(fd, size = offset));
			memset(model + size, 0, sizeof(model) - size);
		}
		CHECK_EQUAL(pread(fd, found, sizeof(found), 0), size);
		CHECK(!memcmp(found, model, size));
	}
	CHECK(!close(fd) && !unlink("model"));
}

CASE(bad_calls)
{
	static char long_name[NAME_MAX + 2];
	int reader = open("file", O_RDONLY | O_CREAT, 0600), writer = open("file", O_WRONLY);

	FAILS(write(reader, "x", 1), EBADF);
	FAILS(read(writer, long_name, 1), EBADF);
	FAILS(ftruncate(reader, 0), EINVAL);
	FAILS(ftruncate(writer, -1), EINVAL);
	FAILS(ftruncate(99, 0), EBADF);
	FAILS(lseek(reader, -1, SEEK_SET), EINVAL);
	FAILS(lseek(reader, 0, 7), EINVAL);
	FAILS(pwrite(writer, "x", 1, LONG_MAX), EFBIG);
	FAILS(pwrite(writer, "x", 1, 1L << 39), ENOSPC);
	FAILS(pwrite(1, "x", 1, 0), ESPIPE);
	FAILS(open("", O_RDONLY), ENOENT);
	FAILS(open("no/file", O_RDWR | O_CREAT, 0600), ENOENT);
	FAILS(open("file/", O_RDONLY), ENOTDIR);
	FAILS(open("file/../file", O_RDONLY), ENOTDIR);
	FAILS(open("/tmp", O_WRONLY), EISDIR);
	FAILS(mkdir(memset(long_name, 'n', NAME_MAX + 1), 0700), ENAMETOOLONG);
	FAILS(mkdir("file", 0700), EEXIST);
	FAILS(rmdir("file"), ENOTDIR);
	FAILS(rmdir("/dev"), ENOTEMPTY);
	FAILS(rmdir("/tmp/."), EINVAL);
	FAILS(unlink("/tmp"), EISDIR);
	FAILS(chdir("file"), ENOTDIR);
	FAILS(access("file", X_OK), EACCES);
	CHECK(!close(reader) && !close(writer) && !unlink("file"));
}

CASE(names)
{
	put("old", "kept");
	put("new", "replaced");

	int fd = open("new", O_RDONLY);
	char first;

	CHECK(status_of("old").st_ino != status_of("new").st_ino);
	CHECK(!rename("old", "new") && holds("new", "kept") && access("old", F_OK));
	CHECK(read(fd, &first, 1) == 1 && first == 'r' && !close(fd));
	CHECK(!link("new", "other") && status_of("new").st_nlink == 2 && !unlink("new"));
	CHECK(!chmod("other", 0400) && !utime("other", &(struct utimbuf){1, 2}));
	CHECK(status_of("other").st_mode == (S_IFREG | 0400) && status_of("other").st_mtime == 2);
	CHECK(!mkdir("a", 0777) && !mkdir("a/b/", 0777) && !rename("other", "a//b/./file"));
	FAILS(rename("a", "a/b/c"), EINVAL);
	FAILS(rename("/tmp", "a"), ENOTEMPTY);
	FAILS(rename("a/b/file", "/tmp"), EISDIR);
	CHECK(!remove("a/b/file") && !rmdir("a/b") && !rmdir("a"));
}

CASE(working_directory)
{
	char path[PATH_MAX];

	CHECK(!strcmp(getcwd(path, 2), "/"));
	CHECK(!mkdir("a", 0777) && !mkdir("a/b", 0777) && !chdir("a/b"));
	CHECK(!rename("/a/b", "/tmp/c") && !strcmp(getcwd(path, 7), "/tmp/c"));
	CHECK(!getcwd(path, 6) && errno == ERANGE);
	CHECK(!strcmp(realpath("../../../dev/./null", path), "/dev/null"));
	CHECK(!rmdir("/tmp/c") && !getcwd(path, sizeof(path)) && errno == ENOENT);
	FAILS(creat("orphan", 0600), ENOENT);
	CHECK(!chdir("/") && !rmdir("a"));
}

CASE(listing_while_removing)
{
	char name[8];
	int count = 0;

	CHECK(!mkdir("many", 0777) && !chdir("many"));
	for (int i = 0; i < 500; i++) {
		sprintf(name, "%03d", i * 7 % 500);
		put(name, "");
	}

	DIR *stream = opendir(".");

	CHECK(!strcmp(readdir(stream)->d_name, ".") && readdir(stream)->d_type == DT_DIR);
	for (struct dirent *entry; (entry = readdir(stream)); count++) {
		sprintf(name, "%03d", count % 1000);
		CHECK(!strcmp(entry->d_name, name) && entry->d_type == DT_REG && !unlink(name));
	}
	CHECK(count == 500 && !closedir(stream) && !chdir("..") && !rmdir("many"));
}

static void append_and_churn(void *arg)
{
	char own[16], record[64];
	int fd = open("shared", O_WRONLY | O_APPEND | O_CREAT, 0600);

	sprintf(own, "own%ld", (long)arg);
	memset(record, (int)(long)arg, sizeof(record));
	for (int i = 0; i < 100; i++) {
		CHECK_EQUAL(write(fd, record, sizeof(record)), sizeof(record));
		put(own, "whole");
		CHECK(!rename(own, "latest") && holds("latest", "whole"));
	}
	CHECK(!close(fd));
}

CASE(large_folder_stays_in_order)
{
	static bool exists[500];
	char name[32];

	CHECK(!mkdir("/tmp/large", 0700) && !chdir("/tmp/large"));
	for (int i = 0; i < 3000; i++) {
		size_t number = rand() % COUNT_OF(exists);

		sprintf(name, "%03zu", number);
		CHECK(exists[number] ? !rmdir(name) : !mkdir(name, 0700));
		exists[number] = !exists[number];
	}

	DIR *folder = opendir(".");

	CHECK(folder && readdir(folder) && readdir(folder));
	for (size_t number = 0; number < COUNT_OF(exists); number++) {
		sprintf(name, "%03zu", number);
		CHECK(!exists[number] || (!strcmp(readdir(folder)->d_name, name) && !rmdir(name)));
	}
	CHECK(!readdir(folder) && !closedir(folder) && !chdir("/") && !rmdir("/tmp/large"));
}

static FILE *shared_stream;
static atomic_long byte_sum;

static void put_bytes(void *byte)
{
	for (int i = 0; i < 5000; i++)
		CHECK_EQUAL(putc((int)(long)byte - 2, shared_stream),
			    (unsigned char)((long)byte - 2));
}

static void get_bytes(UNUSED void *arg)
{
	for (int byte; (byte = getc(shared_stream)) != EOF;)
		byte_sum += byte;
}

CASE(single_bytes)
{
	CHECK((shared_stream = fopen("/tmp/bytes", "w+")));
	run_gs(4, put_bytes);
	rewind(shared_stream);
	run_gs(4, get_bytes);
	CHECK_EQUAL(byte_sum, 5000L * (254 + 255 + 0 + 1));
	CHECK(ungetc('u', shared_stream) == 'u' && getc(shared_stream) == 'u');

	CHECK(freopen("/tmp/bytes", "w", shared_stream) &&
	      !setvbuf(shared_stream, NULL, _IOLBF, 0));
	flockfile(shared_stream);
	putc('a', shared_stream);
	funlockfile(shared_stream);
	CHECK(putc('b', shared_stream) == 'b' && holds("/tmp/bytes", ""));
	CHECK(putc('\n', shared_stream) == '\n' && holds("/tmp/bytes", "ab\n"));
	CHECK(!fclose(shared_stream) && !unlink("/tmp/bytes"));
}

CASE(many_gs)
{
	int counts[8] = {0};
	unsigned char record[64];

	run_gs(COUNT_OF(counts), append_and_churn);

	int fd = open("shared", O_RDONLY);

	while (read(fd, record, sizeof(record)) > 0) {
		CHECK(!memcmp(record, record + 1, sizeof(record) - 1));
		counts[record[0]]++;
	}
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		CHECK_EQUAL(counts[i], 100);
	CHECK(!close(fd) && !unlink("shared") && !unlink("latest"));
}

CASE(full_memory_comes_back)
{
	static char data[64 * KIB];
	size_t used = memory_stats().used;
	int fd = creat("large", 0600), made = 0;
	char name[32];

	while (write(fd, data, sizeof(data)) > 0)
		;
	CHECK(errno == ENOSPC && (size_t)status_of("large").st_size > memory_stats().total / 2);
	while (sprintf(name, "/tmp/%06d", made) && !mkdir(name, 0700))
		made++;
	CHECK(errno == ENOSPC);
	while (made--)
		CHECK(sprintf(name, "/tmp/%06d", made) && !rmdir(name));
	CHECK(!unlink("large") && !close(fd));
	CHECK_RANGE(memory_stats().used, 0, used + 128 * KIB);
}
