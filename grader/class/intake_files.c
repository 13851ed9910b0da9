// One student's files: which may be the code or the answers, which are, and saving those. Only
// digests are kept in memory, so the chosen files are read a second time.
#include "base/digest.h"
#include "base/text.h"
#include "build/compile.h"
#include "class/intake.h"
#include "course/tasks.h"

#include <string.h>

enum { NAMED_FILES = 4 };

// A place in a student's files.
typedef struct {
    Pool *pool; // that lasts
    const Lab *lab;
    Handin *handin;
    const char *origin, *path; // of the archive that is being read
    int depth;
} Place;

static const char *shown(Pool *pool, const char *text)
{
    return text_clean(pool, text, strlen(text));
}

// Under another name, only a file that has this lab's header or one of its functions is its code.
static bool is_for_lab(Pool *pool, const Lab *lab, Bytes text)
{
    const char *header = pool_format(pool, "%.*s.h\"", (int)strcspn(lab->source, "."), lab->source);
    for (size_t i = 0; i < lab_task_count(lab); i++)
        if (strstr(text.data, pool_format(pool, " %s(", lab->tasks[i].name)))
            return true;
    return strstr(text.data, header);
}

static bool role_of(Pool *pool, const Lab *lab, const char *path, Role *role)
{
    const char *name = file_base_name(path);
    if (strstr(pool_format(pool, "/%s", path), "/build/cache/"))
        return false; // the grader's copies of earlier attempts
    *role = name_means(pool, name, lab->source)    ? ROLE_CODE
            : name_means(pool, name, "answers.md") ? ROLE_ANSWERS
                                                   : ROLE_RENAMED_CODE;
    return *role != ROLE_RENAMED_CODE ||
           (name_is_cuda(name) && !name_means(pool, name, "baseline.cu") &&
            !name_means(pool, name, "reference.cu"));
}

static void note_other(const Place *place, const char *path, const char *remark)
{
    Strings *others = &place->handin->others;
    if (!place->handin->folder && others->count <= NAMED_FILES)
        LIST_PUSH(place->pool, others,
                  others->count == NAMED_FILES
                      ? "and more"
                      : pool_format(place->pool, "%s%s", shown(place->pool, path), remark));
}

static void save(Pool *pool, const Place *place, Bytes bytes)
{
    Handin *handin = place->handin;
    const char *digest = digest_of(pool, bytes.data, bytes.length);
    const Candidate **wanted[] = {&handin->code, &handin->answers};
    const char *names[] = {place->lab->source, "answers.md"};
    for (size_t i = 0; i < COUNT_OF(wanted) && !handin->save_error; i++)
        if (*wanted[i] && text_equal((*wanted[i])->digest, digest)) {
            const char *path = pool_format(pool, "%s/%s", handin->folder, names[i]);
            handin->save_error = file_write(place->pool, path, bytes.data, bytes.length);
            *wanted[i] = NULL;
        }
}

static void take_candidate(Pool *pool, const Place *place, const Entry *entry, Role role)
{
    Bytes bytes;
    Error error = entry->kind == ENTRY_LINK ? "it is a link, and links are not followed"
                                            : entry_read(pool, entry, MAX_SOURCE_BYTES, &bytes);
    if (place->handin->folder) {
        if (!error)
            save(pool, place, bytes);
        return;
    }
    if (!error && role != ROLE_ANSWERS && strlen(bytes.data) != bytes.length)
        error = "it holds NUL bytes, as UTF-16 and binary files do";
    if (!error && role == ROLE_RENAMED_CODE && !is_for_lab(pool, place->lab, bytes)) {
        note_other(place, place->path, " (which has none of this lab's tasks)");
        return;
    }
    Pool *lasting = place->pool;
    size_t folder = (size_t)(file_base_name(place->path) - place->path);
    Candidate candidate = {role, shown(lasting, place->origin),
                           pool_copy(lasting, place->path, folder)};
    if (error)
        candidate.problem =
            pool_format(lasting, "unreadable: %s: %s", candidate.origin, shown(pool, error));
    else
        candidate.digest = digest_of(lasting, bytes.data, bytes.length);
    LIST_PUSH(lasting, &place->handin->candidates, candidate);
}

// Charges an entry to its student. Returns the limit that it breaks, or NULL.
static const char *charge(Pool *pool, const Place *place, const Entry *entry)
{
    Handin *handin = place->handin;
    uint64_t limit = (uint64_t)INTAKE_MAX_UNPACKED_MIB << 20;
    // What lies on the disk or in the export's own zip costs nothing until it is read.
    if (place->depth || name_is_archive(place->path))
        handin->unpacked_bytes +=
            entry->header_bytes + (entry->size > limit ? limit + 1 : entry->size);
    if (handin->unpacked_bytes > limit)
        return pool_format(pool, "it unpacks to more than %d MiB", INTAKE_MAX_UNPACKED_MIB);
    if (++handin->files > INTAKE_MAX_FILES)
        return pool_format(pool, "it has more than %d files", INTAKE_MAX_FILES);
    if (handin->candidates.count > INTAKE_MAX_CANDIDATES)
        return pool_format(pool, "it has more than %d files of code", INTAKE_MAX_CANDIDATES);
    if (strlen(place->origin) > INTAKE_MAX_PATH_BYTES)
        return pool_format(pool, "it has a path of more than %d bytes", INTAKE_MAX_PATH_BYTES);
    if (name_is_archive(place->path) && place->depth >= INTAKE_MAX_NESTING)
        return pool_format(pool, "its archives are nested more than %d deep", INTAKE_MAX_NESTING);
    return NULL;
}

static void take(Pool *pool, const Place *place, const Entry *entry);

static WalkStep take_nested(Pool *pool, void *context, const Entry *entry)
{
    Place place = *(const Place *)context;
    place.origin = pool_format(pool, "%s/%s", place.origin, entry->path);
    place.path = pool_format(pool, "%s/%s", place.path, entry->path);
    place.depth++;
    take(pool, &place, entry);
    return place.handin->submission.problem ? WALK_STOP : WALK_ON;
}

// An archive that cannot be opened may hold the real work, so nothing beside it is graded.
static void take_archive(Pool *pool, Place place, const Entry *entry)
{
    Bytes bytes;
    Error error = entry_read(pool, entry, (size_t)INTAKE_MAX_ARCHIVE_MIB << 20, &bytes);
    if (error || (error = walk_bytes(pool, bytes, take_nested, &place)))
        place.handin->submission.problem = pool_format(
            place.pool, "unreadable: %s: %s", shown(pool, place.origin), shown(pool, error));
}

static void take(Pool *pool, const Place *place, const Entry *entry)
{
    const char *excess = charge(pool, place, entry);
    Role role;
    if (excess)
        place->handin->submission.problem = pool_format(place->pool, "too large: %s", excess);
    else if (entry->kind == ENTRY_FOLDER || !*entry->path)
        return;
    else if (entry->kind == ENTRY_FILE && name_is_archive(place->path))
        take_archive(pool, *place, entry);
    else if (role_of(pool, place->lab, place->path, &role))
        take_candidate(pool, place, entry, role);
    else
        note_other(place, *place->path ? place->path : place->origin,
                   entry->kind == ENTRY_LINK ? " (a link, which is not followed)" : "");
}

void handin_take(Pool *pool, const Lab *lab, Handin *handin, const Entry *entry, const char *path)
{
    Pool scratch = {0};
    if (!handin->submission.problem)
        take(&scratch, &(Place){pool, lab, handin, entry->path, path}, entry);
    pool_free(&scratch);
}

Handin *handin_at(Handins handins, const char *place)
{
    for (Handin *handin = handins.at; handins.count--; handin++)
        if (text_equal(handin->place, place))
            return handin;
    return NULL;
}

// The candidates of a role, in `folder` unless that is NULL. Copies of one file count once.
typedef struct {
    const Candidate *first;
    Strings origins;
} Choice;

static Choice choice_of(Pool *pool, const Handin *handin, Role role, const char *folder)
{
    Choice choice = {0};
    for (size_t i = 0; i < handin->candidates.count; i++) {
        const Candidate *candidate = &handin->candidates.at[i];
        if (candidate->role != role || (folder && !text_equal(candidate->folder, folder)))
            continue;
        if (!choice.first)
            choice.first = candidate;
        else if (candidate->digest && text_equal(candidate->digest, choice.first->digest))
            continue;
        if (choice.origins.count <= NAMED_FILES)
            LIST_PUSH(pool, &choice.origins,
                      choice.origins.count == NAMED_FILES ? "and more" : candidate->origin);
    }
    return choice;
}

static const char *fault_of(Pool *pool, Choice choice, const char *wanted)
{
    if (choice.origins.count > 1)
        return pool_format(pool, "ambiguous: files that differ could each be %s: %s", wanted,
                           text_join(pool, choice.origins, ", "));
    return choice.first ? choice.first->problem : NULL;
}

void handin_choose(Pool *pool, const Lab *lab, Handin *handin, Strings *notes)
{
    Submission *submission = &handin->submission;
    if (submission->problem)
        return;
    Choice code = choice_of(pool, handin, ROLE_CODE, NULL);
    if (!code.first)
        code = choice_of(pool, handin, ROLE_RENAMED_CODE, NULL);
    submission->problem = code.first
                              ? fault_of(pool, code, lab->source)
                              : pool_format(pool, "missing: no %s%s%s", lab->source,
                                            handin->others.count ? " among " : " was handed in",
                                            text_join(pool, handin->others, ", "));
    if (code.first && !submission->problem) {
        handin->code = code.first;
        submission->origin = code.first->origin;
        submission->digest = code.first->digest;
    }

    // A whole course has an answers.md for every lab.
    Choice answers = choice_of(pool, handin, ROLE_ANSWERS, code.first ? code.first->folder : "");
    if (!answers.first)
        answers = choice_of(pool, handin, ROLE_ANSWERS, NULL);
    const char *fault = fault_of(pool, answers, "answers.md");
    if (fault)
        LIST_PUSH(pool, notes, pool_format(pool, "%s: answers.md is %s", submission->id, fault));
    else
        handin->answers = answers.first;
}
