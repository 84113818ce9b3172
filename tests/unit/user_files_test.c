/* The child that reads a job's files: its rights, its answer, and what it makes of scripts and modulefiles. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/capture/scratch.h"
#include "fixture.h"
#include "settings/answer.h"
#include "settings/rivals.h"
#include "settings/statement.h"
#include "util/child.h"
#include "util/macros.h"

#define NOBODY 65534

/* Takes a user's ids as slurmstepd does, and then tries to get root back. */
static void drop_and_return(void *context)
{
	bool *is_gone = context;
	uid_t users[3];
	gid_t groups[3];

	*is_gone = setegid(NOBODY) == 0 && seteuid(NOBODY) == 0 && child_drop_root() == 0 &&
		   getresuid(users, users + 1, users + 2) == 0 && getresgid(groups, groups + 1, groups + 2) == 0 &&
		   seteuid(0) < 0 && setegid(0) < 0 && prctl(PR_GET_DUMPABLE) == 0;
	for (int i = 0; *is_gone && i < 3; i++)
		*is_gone = users[i] == NOBODY && groups[i] == NOBODY;
}

static void root_is_given_up_for_good(void **state)
{
	pid_t pid = 0;

	if (getuid() != 0)
		skip();
	bool *is_gone = child_share(sizeof(*is_gone));

	assert_int_equal(child_await_work(drop_and_return, is_gone, -1, clock_uptime() + MINUTE, &pid), CHILD_DONE);
	child_collect(pid);
	assert_true(*is_gone);
	child_unshare(is_gone, sizeof(*is_gone));
}

static void any_bytes_make_a_valid_answer(void **state)
{
	static struct answer answer;
	struct job_files files = { 0 };
	unsigned char flags[sizeof(files.script)];
	struct error error;

	memset(&answer, '\033', sizeof(answer));
	answer_read(&answer, &files);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		assert_int_equal(strlen(files.user.variables.values[variable]), SETTINGS_VALUE_LIMIT);
	memcpy(flags, &files.script, sizeof(flags));
	for (size_t i = 0; i < sizeof(flags); i++)
		assert_int_equal(flags[i], true);
	answer_read_error(&answer, &error);
	assert_null(strchr(error.text, '\033'));
	job_files_clear(&files);
}

/* The statements of a text, each as "word|word;". */
static const char *split(const char *text, enum syntax syntax)
{
	struct scope scope = { .environment = (char *const[]){ "HOME=/h", "A=a b", NULL } };
	struct statement statement = { 0 };
	static char line[256];

	line[0] = '\0';
	for (const char *at = text; statement_next(text, &at, syntax, &scope, &statement);)
		for (const char *word = NULL; (word = statement_word(&statement, word));)
			text_append(line, sizeof(line), "%s%c", word, statement_word(&statement, word) ? '|' : ';');
	return line;
}

static void scripts_are_split_as_their_languages_split_them(void **state)
{
	static const struct {
		enum syntax syntax;
		const char *text, *words;
	} cases[] = {
		{ SYNTAX_SHELL, "a 'b $A' \"$A\"/c && d 2>e # f\r\n", "a|b $A|a b/c;d;e;" },
		{ SYNTAX_SHELL, "B=$A c$A ${B:-d e} \"${A[@]}\" $(which f)", "B=a b|ca|b|d|e|a|b|f;" },
		{ SYNTAX_SHELL, "A+=c B=('d' \"$A\" # e)\n$(f)) A+=(g)", "A=a bc|B=d a b \n*|A=a b g;" },
		{ SYNTAX_SHELL, ". ~/a \\\n ${B:-b} ${A%x} $(c (d))/`e`", ".|/h/a|b|*|*/*;" },
		{ SYNTAX_SHELL, "it's\nb", "its;b;" },
		{ SYNTAX_TCL, "if {[a [b]]} {c $::env(HOME)/${A}}", "if|*|c|/h/a b;" },
		{ SYNTAX_LUA, "local a = pathJoin(os.getenv('HOME'), \"b\" .. A, c.d(), e)", "a=/h/ba b/*/*;" },
		{ SYNTAX_LUA, "-- a()\nb([=[c()]]]=]) --[[\nd()]] e(\"f\",\n latest('g'))", "b|*;e|f|g@;" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(split(cases[i].text, cases[i].syntax), cases[i].words);
}

static void every_statement_moves_on_and_stays_inside_the_text(void **state)
{
	static const char *const pieces[] = { "$",  "{",     "}",	"(",  ")",	   "[",
					      "]",  "\"",    "'",	"`",  "\\",	   "\n",
					      " ",  "=",     "--",	"..", "pathJoin(", "os.getenv('",
					      "~/", "A",     ":-",	",",  ".",	   "#",
					      ">",  "$env(", "latest(", "+=", "[@]",	   "which " };
	struct scope scope = { .environment = (char *const[]){ "A=a", NULL } };

	dice_seed(1);
	for (int round = 0; round < 30000; round++) {
		struct statement statement = { 0 };
		char text[256] = "";
		const char *at = text;

		for (unsigned left = dice_below(16); left > 0; left--)
			text_append(text, sizeof(text), "%s", pieces[dice_below(ARRAY_SIZE(pieces))]);
		for (const char *last = at; statement_next(text, &at, round % 3, &scope, &statement); last = at)
			assert_true(at > last && at <= text + strlen(text));
	}
}

static void put(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static void a_sourced_file_that_is_not_read_for_sure_may_set_anything(void **state)
{
	static const struct {
		const char *script;
		bool keeps_lists_out;
	} cases[] = {
		{ "module load openmpi; mpirun a.out >out", false },
		{ "source plain", false },
		{ "PATH=$PWD/bin:$PATH; source calm", false },
		{ "if [ -f ~/.aliases ]; then . ~/.aliases; fi", false },
		{ "eval \"$(dircolors)\"; export A=$(cat plain)", false },
		{ "PATH=$PWD/bin:$PATH; source tuned", true },
		{ "PATH=$(tool):$PATH; source plain", true },
		{ "source <(grep -v ^# plain)", true },
		{ "tool | source /dev/null", true },
		{ "tool; source ./made", true },
		{ "tool >plain; source plain", true },
		{ "[ -f made ] || tool > made; . ./made", true },
		{ "eval \"$(cat bin/tuned)\"", true },
		{ "eval \"$(conda shell.bash hook)\"", true },
		{ "setup=`tool`; eval \"$setup\"", true },
		{ "eval \"export $(tool)\"", true },
		{ "eval 'source bin/tuned'", true },
		{ "while read -r name; do export OMPI_MCA_$name=a; done <plain", true },
		{ "mpirun -n 1 --tune plain,bin/tuned ./a.out", true },
		{ "numactl -N 0 mpirun.openmpi --app missing", true },
		{ "mpirun --mca mca_base_param_files bin/tuned a.out", true },
		{ "options=$(<plain); mpirun -n 1 $options ./a.out", true },
		{ "mpirun -n 1 bin/wrapper ./a.out", true },
		{ "bin/wrapper a.out", true },
		{ "bash bin/tuned", true },
		{ "export BASH_ENV=bin/tuned", true },
		{ "mpirun --tune plain -n $(nproc) ./a.out $(tool) bin/tuned", false },
		{ "python3 <<END\nsource = 1\nEND", false },
		{ "line=$(sed -n 1p plain); $line >out", true },
		{ "sed -n 1p plain | bash", true },
		{ "case $1 in a | *) a.out <$2 >$3 ;; esac; bash", false },
		{ "env -i A=1 $(tool) mpirun", true },
		{ "eval \"$(SHELL=/bin/sh /usr/bin/lesspipe)\"; eval \"$(ib-check env)\"", false },
		{ "line=\"mpirun -n $(nproc) a.out\"; eval $line", false },
		{ "env A=$(tool) $(dirname $0)/a.out $(tool)", false },
		{ "export $(grep -v ^# bin/tuned | xargs)", true },
		{ "wrapper; PATH=$PWD/bin:$PATH; wrapper a.out", true },
		{ "PATH=$PWD/bin:$PATH; timeout 1h wrapper a.out", true },
		{ "PATH=$PWD/bin:$PATH; mpirun -n 1 numactl -l wrapper a.out", true },
		{ "PATH=$PWD/bin:$PATH; echo wrapper; tuned", false },
		{ "perf stat bin/wrapper", true },
		{ "python3 -u bin/tuned.py", true },
		{ "python3 bin/calm.py", false },
		{ "for case in a b; do (cd $case; ./run); done", true },
		{ "cd $(tool); bash run.sh", true },
		{ "cd $(tool); cp ./a ./b.sh ..; mpirun ./a.out <./in >./out", false },
		{ "options='--tune bin/tuned'; mpirun $options a.out", true },
		{ "launcher=$(which mpirun); $launcher --tune missing a.out", true },
		{ "launch() { mpirun \"$@\"; }; launch --tune bin/tuned a.out", true },
		{ "options=(-n 1)\noptions+=(--tune bin/tuned)\nmpirun \"${options[@]}\" a.out", true },
		{ "options=-v\noptions+=\" $(tool)\"\nmpirun $options a.out", true },
		{ "line=(mpirun -n 1\n--bind-to core a.out)\n\"${line[@]}\"", false },
		{ "mpirun --mca btl_tcp_if_include $(tool) $(which python3) $(tool) in", false },
		{ "A=plain\nbin/program\nsource $A", false },
	};
	struct error error;
	const char *folder = scratch_make(&error);

	assert_non_null(folder);
	assert_int_equal(chdir(folder) | mkdir("bin", 0700), 0);
	put("plain", "A=1\n");
	put("bin/calm", "A=1\n");
	put("bin/tuned", "export OMPI_MCA_btl_openib_if_include=a PSM3_MULTIRAIL_MAP=a NVSHMEM_HCA_PE_MAPPING=a\n");
	put("bin/wrapper", "#!/bin/sh\n. bin/tuned\n");
	put("bin/program", "#!/bin/sh\nA=missing\n");
	put("bin/tuned.py", "os.environ.update(OMPI_MCA_btl_openib_if_include='a', PSM3_MULTIRAIL_MAP='a',\n"
			    "                  NVSHMEM_HCA_PE_MAPPING='a')\n");
	put("bin/calm.py", "source, target = paths\neval(line)\n\"\"\"\nsource files are read\n\"\"\"\n");
	assert_int_equal(chmod("bin/wrapper", 0700) | chmod("bin/program", 0700), 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct script script = { 0 };

		rivals_find(&(struct invocation){ .line = cases[i].script },
			    (char *const[]){ "HOME=.", "PWD=.", "PATH=/bin", NULL }, &script, &error);
		for (const struct conflict *rival = variable_conflicts; rival->name; rival++)
			if (script.sets_conflict[rival->of] != cases[i].keeps_lists_out)
				fail_msg("%s: wrong on %s", cases[i].script, rival->name);
	}
	assert_int_equal(chdir("/"), 0);
	scratch_remove();
}

static void a_variable_can_carry_an_include_list_to_mpirun(void **state)
{
	struct script script = { 0 };
	struct error error;

	rivals_find(&(struct invocation){ .line = "mpirun $FLAGS a.out" },
		    (char *const[]){ "PATH=/bin", "FLAGS=--mca btl_openib_if_include a", NULL }, &script, &error);
	assert_true(script.sets_conflict[VAR_OPENIB_EXCLUDE]);
	assert_false(script.sets_conflict[VAR_PSM3_NIC]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(root_is_given_up_for_good),
		cmocka_unit_test(any_bytes_make_a_valid_answer),
		cmocka_unit_test(scripts_are_split_as_their_languages_split_them),
		cmocka_unit_test(every_statement_moves_on_and_stays_inside_the_text),
		cmocka_unit_test(a_sourced_file_that_is_not_read_for_sure_may_set_anything),
		cmocka_unit_test(a_variable_can_carry_an_include_list_to_mpirun),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
