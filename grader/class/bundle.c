// feedback.zip: each graded student's feedback.txt, under the name by which the platform's bulk
// upload finds its owner. A number goes into a name only if it came from that platform, since a
// wrong one would show one student's feedback to another.
#include "base/text.h"
#include "base/zip.h"
#include "class/gradebook.h"
#include "course/submission_rule.h"

#include <ctype.h>
#include <string.h>

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

// Both platforms split a name at `_`, and take the first number for the id.
static const char *letters_of(Pool *pool, const char *name)
{
    char *letters = pool_format(pool, "%s", name), *end = letters;
    for (; *name; name++)
        if (isascii(*name) && isalpha(*name))
            *end++ = (char)tolower(*name);
    *end = '\0';
    return *letters && !text_equal(letters, "anon") ? letters : "student";
}

// Canvas reads NAME_USER_ATTACHMENT_FILE, and shows the file under that attachment's name. So what
// answers lab04.zip must be a zip itself.
static bool name_for_canvas(Pool *pool, const Submission *work, Bytes page, ZipEntry *entry)
{
    static const char *const TEXT[] = {".md", ".txt", NULL};
    if (!work->receipt)
        return false;
    bool is_zip = name_ending(work->receipt, (const char *const[]){".zip", NULL});
    if (is_zip)
        entry->bytes = zip_make(pool, (ZipEntries){(ZipEntry[]){{"feedback.txt", entry->bytes},
                                                                {"feedback.html", page}},
                                                   page.data ? 2 : 1});
    const char *owner = is_number(work->id)
                            ? pool_format(pool, "%s_%s", letters_of(pool, work->name), work->id)
                            : work->key;
    entry->path = pool_format(pool, "%s_%.*s_feedback.%s", owner, (int)strcspn(work->receipt, "_"),
                              work->receipt, is_zip ? "zip" : "txt");
    return is_zip || name_ending(work->receipt, TEXT) || name_cuda_ending(work->receipt);
}

// Moodle reads NAME_ID_PLUGINTYPE_PLUGIN_/FILE. The id is a group's wherever the export's was.
static bool name_for_moodle(Pool *pool, const Student *student, bool has_groups, ZipEntry *entry)
{
    const Submission *work = &student->work;
    bool is_exported = !work->from_folder && !student->absent && !student->unmatched.count;
    const char *id = is_exported                                ? work->id
                     : student->seats.count == 1 && !has_groups ? student->seats.at[0]->id
                                                                : "";
    entry->path = pool_format(pool, "%s_%s_assignsubmission_file_/feedback.txt",
                              letters_of(pool, work->name), id);
    return is_number(id);
}

// False if the platform cannot take it.
static bool name_entry(Pool *pool, const Class *class, const Student *student, Bytes page,
                       ZipEntry *entry)
{
    bool has_groups = false;
    for (size_t i = 0; i < class->students.count; i++)
        has_groups |= class->students.at[i].is_group;
    switch (class->run->roster->platform) {
    case PLATFORM_CANVAS: return name_for_canvas(pool, &student->work, page, entry);
    case PLATFORM_MOODLE: return name_for_moodle(pool, student, has_groups, entry);
    default: entry->path = pool_format(pool, "%s/feedback.txt", student->work.key); return true;
    }
}

typedef struct {
    const Class *class;
    Grades grades;
    Strings *left_out;
} Bundle;

// `own` holds the student's files, and `pool` the name of one who is left out.
static Error add_student(Pool *pool, Pool *own, const Bundle *bundle, const Student *student,
                         ZipWriter *zip)
{
    const char *folder =
        pool_format(own, "%s/students/%s", bundle->class->run->folder, student->work.key);
    ZipEntry entry;
    Error error =
        file_read(own, pool_format(own, "%s/feedback.txt", folder), SIZE_MAX, &entry.bytes);
    if (error)
        return pool_format(pool, "%s", error);
    Bytes page = {0}; // of a student who has work that was graded
    file_read(own, pool_format(own, "%s/feedback.html", folder), SIZE_MAX, &page);
    if (!name_entry(own, bundle->class, student, page, &entry)) {
        if (!student->absent)
            LIST_PUSH(pool, bundle->left_out, student_label(pool, &student->work));
        return NULL;
    }
    zip_add(zip, entry);
    if (page.data && strchr(entry.path, '/')) // Canvas takes only one file
        zip_add(zip, (ZipEntry){pool_format(own, "%s/feedback.html", file_folder(own, entry.path)),
                                page});
    return NULL;
}

// One student's files are in memory at a time.
static Error write_zip(Pool *pool, FILE *out, const void *context)
{
    const Bundle *bundle = context;
    Error error = NULL;
    ZipWriter zip;
    zip_begin(&zip, out);
    for (size_t i = 0; i < bundle->grades.count && !error && !ferror(out); i++) {
        Pool own = {0};
        if (!bundle->grades.at[i].review)
            error = add_student(pool, &own, bundle, bundle->grades.at[i].student, &zip);
        pool_free(&own);
    }
    zip_end(&zip, pool);
    return error;
}

Error bundle_write(Pool *pool, Class *class, Grades grades)
{
    Strings left_out = {0};
    Error error = file_write_by(pool, pool_format(pool, "%s/feedback.zip", class->run->folder),
                                write_zip, &(Bundle){class, grades, &left_out});
    if (left_out.count)
        LIST_PUSH(pool, &class->notes,
                  pool_format(pool,
                              "the platform's upload cannot take the feedback of %s, so "
                              "feedback.zip lacks it. Send it from students/",
                              text_join(pool, left_out, "; ")));
    return error;
}
