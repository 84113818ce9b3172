/* The child that reads a job's files: its rights, its answer, and what it makes of scripts and modulefiles. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/capture/capture.h"
#include "fixture.h"
#include "settings/job_files.h"
#include "settings/search.h"
#include "settings/statement.h"
#include "util/array.h"
#include "util/child.h"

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
	job_files_take_answer(&answer, &files, &error);
	for (enum variable variable = 0; variable < VAR_COUNT; variable++)
		assert_int_equal(strlen(files.user.variables.values[variable]), SETTINGS_VALUE_LIMIT);
	memcpy(flags, &files.script, sizeof(flags));
	for (size_t i = 0; i < sizeof(flags); i++)
		assert_int_equal(flags[i], true);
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
		{ SYNTAX_SHELL, "B=$A c$A ${B:-d e} \"${A[@]}\" $(which f)", "B=a b|ca|b|d|e|*|f;" },
		{ SYNTAX_SHELL, ". ~/a \\\n ${B:-b} ${A%x} $(c (d))/`e`", ".|/h/a|b|*|*/*;" },
		{ SYNTAX_SHELL, "${B:-${C:-\"$HOME\"}/b}/c ${HOME:-$A} ${1:-$HOME} ${1:-d}", "/h/b/c|/h|*|d;" },
		{ SYNTAX_SHELL, "$(realpath ~/a) `readlink -f \"$HOME\"`/b $(realpath a | c)", "/h/a|/h/b|*;" },
		{ SYNTAX_SHELL, "it's\nb", "its;b;" },
		{ SYNTAX_TCL, "if {[a [b]]} {c $::env(HOME)/${A}}", "if;*;c|/h/a b;" },
		{ SYNTAX_TCL, "a {b\n{c}} \"d\ne\" it's; f", "a|b\n{c}|d\ne|it's;f;" },
		{ SYNTAX_LUA, "local a = pathJoin(os.getenv('HOME'), \"b\" .. A, c.d(), e)",
		  "a=/h/ba b/*/*;pathJoin|/h|ba b|*|*;getenv|HOME;d|*;" },
		{ SYNTAX_LUA, "-- a()\nb([=[c()]]]=]) --[[\nd()]] e(\"f\",\n latest('g'))", "b|*;e|f|*;latest|g;" },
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

static struct script search(const char *commands, char *const environment[])
{
	char *words[] = { "sh", "-c", (char *)commands };
	struct script script = { 0 };
	struct error error;

	assert_int_equal(search_step((struct command_line){ 3, words }, environment, &script, &error), 0);
	return script;
}

static void a_sourced_file_that_is_not_read_for_sure_may_set_anything(void **state)
{
	static const struct {
		const char *script;
		bool keeps_lists_out;
	} cases[] = {
		{ "module use modules; module purge; module load calm; mpirun a.out >out", false },
		{ "module use modules; module load missing", true },
		{ "module use modules; ml calm/$(tool)", false },
		{ "module load $(tool)", true },
		{ "module restore mine", true },
		{ "result=$(bin/wrapper a.out)", true },
		{ "count=$(($(tool) * 2)); export ${tool}_HOME=a", false },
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
		{ "bash -eu bin/tuned", true },
		{ "export BASH_ENV=bin/tuned", true },
		{ "mpirun --tune plain -n $(nproc) ./a.out $(tool) bin/tuned", false },
		{ "python3 <<END\nsource = 1\nEND", false },
		{ "line=$(sed -n 1p plain); $line >out", true },
		{ "sed -n 1p plain | bash", true },
		{ "sed -n 1p plain | bash -e", true },
		{ "bash -c \"$(sed -n 1p plain)\"", true },
		{ "bash <plain", true },
		{ "bash <<END\na.out\nEND", false },
		{ "[ -f names ] && source names\n$TOOLS/wrapper a.out", true },
		{ "[ -z \"$HOME\" ] && HOME=bin\nsource $HOME/calm", true },
		{ "A=\nsource ${A:-plain}", false },
		{ "PATH=$(spack location -i openmpi)/bin:$PATH; mpirun a.out", true },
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
		{ "line=(mpirun -n 1\n--bind-to core a.out)\n\"${line[@]}\"", true },
		{ "mpirun --mca btl_tcp_if_include $(tool) $(which python3) $(tool) in", false },
		{ "export OMPI_MCA_mca_base_param_files=$PWD/plain:$(pwd)/bin/calm", false },
		{ "cd bin; export OMPI_MCA_mca_base_param_files=$PWD/calm", false },
		{ "export OMPI_MCA_mca_base_param_files=plain:$(tool)", true },
		{ "export OMPI_MCA_mca_base_param_files=$PWD/missing", true },
		{ "cp bin/tuned plain; export OMPI_MCA_mca_param_files=plain", true },
		{ "cd bin; export OMPI_MCA_mca_base_param_files=$PWD/tuned", true },
		{ "export OPAL_SYSCONFDIR=$(tool)", true },
		{ "export NCCL_CONF_FILE=$(tool); cat plain; source plain", false },
		{ "cp plain ~/.openmpi/mca-params.conf", true },
		{ "ln -s $PWD/bin ~/.openmpi", true },
		{ "tool >>$HOME/.openmpi/mca-params.conf", true },
		{ "PATH=~/.openmpi/bin:$PATH; mpirun.openmpi a.openmpi", false },
		{ "A=plain\nbin/program\nsource $A", false },
	};
	struct error error;
	const char *folder = scratch_make(&error);

	assert_non_null(folder);
	assert_int_equal(chdir(folder) | mkdir("bin", 0700) | mkdir("modules", 0700) | mkdir("modules/calm", 0700),
			 0);
	put("modules/calm/1.lua", "setenv('A', '1')\n");
	put("plain", "A=1\n");
	put("names", "TOOLS=bin\n");
	put("bin/calm", "A=1\n");
	put("bin/tuned", "export OMPI_MCA_btl_openib_if_include=a PSM3_MULTIRAIL_MAP=a NVSHMEM_HCA_PE_MAPPING=a\n");
	put("bin/wrapper", "#!/bin/sh\n. bin/tuned\n");
	put("bin/program", "#!/bin/sh\nA=missing\n");
	put("bin/tuned.py", "os.environ.update(OMPI_MCA_btl_openib_if_include='a', PSM3_MULTIRAIL_MAP='a',\n"
			    "                  NVSHMEM_HCA_PE_MAPPING='a')\n");
	put("bin/calm.py", "source, target = paths\neval(line)\n\"\"\"\nsource files are read\n\"\"\"\n");
	assert_int_equal(chmod("bin/wrapper", 0700) | chmod("bin/program", 0700), 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct script script =
			search(cases[i].script, (char *const[]){ "HOME=.", "PWD=.", "PATH=/bin", NULL });

		for_each_conflict(conflict)
			if (script.sets_conflict[conflict->with] != cases[i].keeps_lists_out)
				fail_msg("%s: wrong on %s", cases[i].script, conflict->name);
	}
	assert_int_equal(chdir("/"), 0);
	scratch_remove();
}

static void the_files_that_a_script_leads_a_library_to_are_read(void **state)
{
	char *const environment[] = { "HOME=.", "PATH=/bin", NULL };
	struct error error;

	assert_int_equal(chdir(scratch_make(&error)) | mkdir("mpi", 0700) | mkdir("mpi/bin", 0700) |
				 mkdir("mpi/etc", 0700) | mkdir("run", 0700),
			 0);
	put("mpi/bin/mpirun", "");
	put("mpi/etc/openmpi-mca-params.conf", "btl_openib_if_include = a\n");
	put("run/ucx.conf", "UCX_NET_DEVICES=lo\nUCX_TLS=rc,sm\n");
	put("inner.sh", "mpirun a.out\n");
	assert_int_equal(symlink("../mpi/bin/mpirun", "run/mpirun"), 0);

	assert_false(search("mpirun a.out", environment).sets_conflict[VAR_OPENIB_EXCLUDE]);
	assert_true(search("mpi/bin/mpirun a.out", environment).sets_conflict[VAR_OPENIB_EXCLUDE]);
	assert_true(search("run/mpirun a.out", environment).sets_conflict[VAR_OPENIB_EXCLUDE]);
	assert_true(search("cd run; a.out", environment).assigns[VAR_UCX_DEVICES]);
	assert_true(search("export UCX_CONFIG_DIR=run", environment).assigns[VAR_UCX_TLS]);
	assert_true(search("bash inner.sh", environment).names_launcher);
	assert_int_equal(chdir("/"), 0);
	scratch_remove();
}

static void a_modulefile_may_set_anything_unless_each_of_its_calls_is_known(void **state)
{
	static const struct {
		const char *text;
		bool keeps_lists_out;
	} cases[] = {
		{ "help([==[\nOpen source. dofile(it)\n]==])\nwhatis(\"A: b\")\nlocal root = "
		  "\"/opt/a\"\nconflict(\"a\")\n"
		  "if not ( isloaded(\"calm\") ) then\n load(\"calm\")\nend\n"
		  "prepend_path(\"PATH\", pathJoin(root, \"bin\"))\nsetenv(myModuleName():upper()..\"_HOME\", "
		  "root)",
		  false },
		{ "assert(loadfile('calm.lua'))('2.0')", false },
		{ "assert(loadfile('tuned'))('2.0')", true },
		{ "dofile(pathJoin(os.getenv('UNSET'), 'site.lua'))", true },
		{ "local run = loadfile\nrun('calm.lua')", true },
		{ "pcall(dofile, 'calm.lua')", true },
		{ "require 'site'", true },
		{ "setenv('A', site_hook())", true },
		{ "execute{cmd='. site.sh', modeA={'load'}}", true },
		{ "inherit()", true },
		{ "for name, value in pairs(all) do setenv('OMPI_MCA_' .. name, value) end", true },
		{ "source_sh('bash', 'tuned')", true },
		{ "#%Module\nproc ModulesHelp { } {\n puts stderr {\nsource of it's\n}\n puts stderr \"a\neval "
		  "b\"\n}\n"
		  "module-whatis {An open source MPI}\nset root /opt/a\nconflict a\n"
		  "if { ![ is-loaded calm ] && $root ne {} } {\n module load calm\n} else { setenv A [exec arch] "
		  "}\n"
		  "if {[file exists $root/site]} { source $root/site }\nprepend-path -d { } FLAGS $root",
		  false },
		{ "#%Module\nsource tuned", true },
		{ "#%Module\nsource [file dirname $ModulesCurrentModulefile]/.common", true },
		{ "#%Module\nif {[catch {source missing}]} { break }", true },
		{ "#%Module\neval [exec tool]", true },
		{ "#%Module\npackage require site", true },
		{ "#%Module\nputs stdout {. site.sh;}", true },
	};
	struct error error;
	const char *folder = scratch_make(&error);

	assert_non_null(folder);
	assert_int_equal(chdir(folder), 0);
	put("calm.lua", "setenv('A', '1')\n");
	put("tuned", "setenv('OMPI_MCA_btl_openib_if_include', 'a')\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *file = cases[i].text[0] == '#' ? "mpi" : "mpi.lua";

		put(file, cases[i].text);
		struct script script = search("module load mpi", (char *const[]){ "MODULEPATH=.", NULL });

		if (script.sets_conflict[VAR_OPENIB_EXCLUDE] != cases[i].keeps_lists_out)
			fail_msg("wrong on %s", cases[i].text);
		assert_int_equal(unlink(file), 0);
	}
	assert_int_equal(chdir("/"), 0);
	scratch_remove();
}

static void a_list_that_the_jobs_files_assign_is_known_in_any_spelling(void **state)
{
	static const char *const assigning[] = {
		"export NCCL_IB_HCA=\"${NCCL_IB_HCA:-a}\"",
		": ${NCCL_IB_HCA:=a}",
		": \"${NCCL_IB_HCA=a}\"",
		"[ -z \"$NCCL_IB_HCA\" ] && NCCL_IB_HCA=a",
		"printenv NCCL_IB_HCA || declare -x NCCL_IB_HCA=a",
		"echo start; printf -v NCCL_IB_HCA a",
		"if (! $?NCCL_IB_HCA) setenv NCCL_IB_HCA a",
		"export APPTAINERENV_NCCL_IB_HCA=${NCCL_IB_HCA:-a}",
		"echo NCCL_IB_HCA=a >>settings",
		"os.environ.setdefault('NCCL_IB_HCA', 'a')",
		"if not os.environ.get('NCCL_IB_HCA'): os.environ['NCCL_IB_HCA'] = 'a'",
		"$ENV{NCCL_IB_HCA} //= 'a';",
		"module load ./nccl",
		"export NCCL_CONF_FILE=image/etc/nccl.conf",
		"apptainer exec --nv image train",
		"cd image; singularity exec ../image train",
		"apptainer exec -B image/:/project/ a.sif bash /project/run.sh",
		"docker run --volume=image:/project:ro other python /project/train.py",
		"torchrun --nnodes 2 -m image.train",
		"cd image; make -j4 run",
		"podman run -v image/etc/nccl.conf:/etc/nccl.conf:ro other train",
		"ROOT=${ROOT:-$PWD/image}; source $ROOT/run.sh",
		"IMAGE=${IMAGE:-$(pwd)/image}; apptainer exec $IMAGE train",
		"cd image; export NCCL_CONF_FILE=$PWD/etc/nccl.conf",
		"export NCCL_CONF_FILE=$(realpath image/etc/nccl.conf)",
		"if true; then cp image/etc/nccl.conf ~/.nccl.conf; fi",
		"cat image/etc/nccl.conf >~/.nccl.conf",
		"apptainer exec --mount type=bind,src=image/etc/nccl.conf,dst=/etc/nccl.conf a.sif train",
		"docker run --mount=type=bind,target=/project,source=image other bash /project/run.sh",
		"export APPTAINER_BIND=/a,$PWD/image/etc/nccl.conf:/etc/nccl.conf",
		"apptainer exec bare /bin/entry train",
		"apptainer exec bare entry train",
		"apptainer run bare train",
	};
	static const char *const reading[] = {
		"echo \"NCCL_IB_HCA=$NCCL_IB_HCA\" >>log",
		"train --ports ${NCCL_IB_HCA:-all} $NCCL_IB_HCA",
		"env | grep NCCL_IB_HCA; printenv NCCL_IB_HCA",
		"srun /usr/bin/printenv NCCL_IB_HCA; /bin/echo NCCL_IB_HCA",
		"ports = os.environ.get('NCCL_IB_HCA'); more = os.getenv(\"NCCL_IB_HCA\")",
		"# NCCL_IB_HCA=a\ntrain # NCCL_IB_HCA=b",
		"NCCL_IB_HCA_COUNT=1",
		"eval \"$(conda shell.bash hook)\"",
		"apptainer exec other train",
		"apptainer exec -B image:/w a.sif bash /project/run.sh",
		"python -m image.other; make",
		"apptainer exec bare train",
		"cp image/etc/nccl.conf saved",
		"cp image/train.txt ~/.nccl.conf",
		"apptainer exec --mount type=bind,src=image/etc/nccl.conf,dst=/saved a.sif train",
	};
	char *const environment[] = { "MODULEPATH=.", "PWD=/stale", NULL };
	struct error error;
	const char *folder = scratch_make(&error);

	assert_non_null(folder);
	assert_int_equal(chdir(folder) | mkdir("image", 0700) | mkdir("image/etc", 0700), 0);
	put("image/etc/nccl.conf", "NCCL_IB_HCA=a\n");
	put("image/train.txt", "NCCL_DEBUG=INFO\n");
	assert_int_equal(mkdir("bare", 0700), 0);
	assert_int_equal(mkdir("bare/etc", 0700) | mkdir("bare/bin", 0700) | mkdir("bare/.singularity.d", 0700), 0);
	put("bare/bin/entry", "#!/bin/sh\n: ${NCCL_IB_HCA:=a}\n");
	assert_int_equal(chmod("bare/bin/entry", 0700) | link("bare/bin/entry", "bare/.singularity.d/runscript"),
			 0);
	put("image/run.sh", ": ${NCCL_IB_HCA:=a}\n");
	put("image/train.py", "os.environ.setdefault('NCCL_IB_HCA', 'a')\n");
	put("image/Makefile", "export NCCL_IB_HCA ?= a\n");
	put("nccl.lua", "if not os.getenv('NCCL_IB_HCA') then setenv('NCCL_IB_HCA', 'a') end\n");
	for (size_t i = 0; i < ARRAY_SIZE(assigning); i++)
		if (!search(assigning[i], environment).assigns[VAR_NCCL_HCA])
			fail_msg("missed in: %s", assigning[i]);
	for (size_t i = 0; i < ARRAY_SIZE(reading); i++)
		if (search(reading[i], environment).assigns[VAR_NCCL_HCA])
			fail_msg("wrongly found in: %s", reading[i]);
	assert_int_equal(chdir("/"), 0);
	scratch_remove();
}

static void a_script_that_only_names_a_runtime_enters_no_container(void **state)
{
	static const struct {
		const char *script;
		bool enters, cleans;
	} cases[] = {
		{ "mpirun /opt/bin/apptainer -q exec a.sif train -e", true, false },
		{ "singularity run -ec a.sif", true, true },
		{ "apptainer exec --cleanenv a.sif train", true, true },
		{ "docker run -e A=1 image", true, false },
		{ "runtime=$(tool); $runtime exec a.sif train", true, false },
		{ "runtime=$(command -v apptainer || command -v singularity); $runtime -q exec a.sif", true,
		  false },
		{ "if a; then R=docker; else R=podman; fi; mpirun $R --log-level=error run image", true, false },
		{ "$(tool) -q train run", false, false },
		{ "run() { apptainer \"$@\"; }", true, false },
		{ "subprocess.run(['enroot',\n'start'])", true, false },
		{ "module load apptainer openmpi; which docker podman; echo apptainer exec", false, false },
		{ "export CACHE=/tmp/apptainer A=1; apptainer pull a.sif; apptainer --version", false, false },
		{ "srun apptainer exec a.sif train; mpirun a.out", false, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct script script = search(cases[i].script, (char *const[]){ NULL });

		if (script.enters_container != cases[i].enters || script.cleans_environment != cases[i].cleans)
			fail_msg("wrong on %s", cases[i].script);
	}
}

static void a_variable_can_carry_an_include_list_to_mpirun(void **state)
{
	struct script script = search("mpirun $FLAGS a.out",
				      (char *const[]){ "PATH=/bin", "FLAGS=--mca btl_openib_if_include a", NULL });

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
		cmocka_unit_test(the_files_that_a_script_leads_a_library_to_are_read),
		cmocka_unit_test(a_modulefile_may_set_anything_unless_each_of_its_calls_is_known),
		cmocka_unit_test(a_list_that_the_jobs_files_assign_is_known_in_any_spelling),
		cmocka_unit_test(a_script_that_only_names_a_runtime_enters_no_container),
		cmocka_unit_test(a_variable_can_carry_an_include_list_to_mpirun),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
