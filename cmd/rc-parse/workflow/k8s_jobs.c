/* Kubernetes objects by their kind.  Each group of like pods in a job becomes a component. */
#include "rc-parse/workflow/workflow.h"

/* Kinds that run nothing, and whole groups of them.  Any other kind is read or refused. */
#define IDLE_KINDS                                                                                  \
	"Service|ConfigMap|Secret|Namespace|ServiceAccount|PersistentVolume|PersistentVolumeClaim|" \
	"Endpoints|LimitRange|ResourceQuota|Event|Node|Ingress|PodSecurityPolicy|ClusterQueue|"     \
	"LocalQueue|ResourceFlavor|AdmissionCheck|WorkloadPriorityClass|Topology|Cohort|"           \
	"ProvisioningRequestConfig|Queue|PodGroup|TrainingRuntime|ClusterTrainingRuntime"
#define IDLE_GROUPS                                                                                  \
	"autoscaling|policy|rbac.authorization.k8s.io|networking.k8s.io|storage.k8s.io|node.k8s.io|" \
	"scheduling.k8s.io|resource.k8s.io|apiextensions.k8s.io|admissionregistration.k8s.io|"       \
	"apiregistration.k8s.io|coordination.k8s.io|discovery.k8s.io|gateway.networking.k8s.io|"     \
	"monitoring.coreos.com|cert-manager.io|networking.istio.io|route.openshift.io"

struct job {
	struct rc_run *run;
	struct rc_request whole; /* what counts for all the groups: the time, and losses */
	struct rc_request *groups;
	size_t len;
};

/* Leaves the count alone if the object does not give it. */
static bool read_count(jv object, const char *key, int64_t *count, struct rc_error *err)
{
	jv value = rc_json_get(object, key);

	return rc_json_is(value, JV_KIND_NULL) || rc_amount_read(value, RC_COUNT, count, err) ||
	       rc_blame(err, "%s", key);
}

/* Adds so many pods, whose template the holder has under the key. */
static bool add_group(struct job *job, jv holder, const char *key, int64_t pods,
		      struct rc_error *err)
{
	jv template = rc_json_get(holder, key);

	if (!pods)
		return true;
	if (job->len == RC_MAX_COMPONENTS)
		return rc_fail(err, "the job has more than %d groups of pods", RC_MAX_COMPONENTS);
	if (!rc_json_length(template))
		return rc_fail_in(err, key, "is missing");
	job->groups = rc_grow(&job->run->arena, job->groups, job->len, sizeof *job->groups);
	job->groups[job->len] = (struct rc_request){ .place = job->whole.place };
	return read_pods(job->run, template, pods, &job->groups[job->len++], err) ||
	       rc_blame(err, "%s", key);
}

typedef bool read_fn(struct job *job, jv object, struct rc_error *err);

static bool read_member(struct job *job, jv holder, const char *key, read_fn *read,
			struct rc_error *err)
{
	return read(job, rc_json_get(holder, key), err) || rc_blame(err, "%s", key);
}

static bool read_each(struct job *job, jv holder, const char *key, read_fn *read,
		      struct rc_error *err)
{
	jv all = rc_json_get(holder, key);

	if (!rc_json_is(all, JV_KIND_ARRAY) && !check_object(all, NULL, err))
		return rc_blame(err, "%s", key);
	for (struct child e = { all }; next_child(&e);)
		if (!read(job, e.value, err))
			return blame_child(err, key, &e);
	return true;
}

static bool read_replicas(struct job *job, jv group, struct rc_error *err)
{
	int64_t pods = 1;

	return read_count(group, "replicas", &pods, err) &&
	       add_group(job, group, "template", pods, err);
}

/* No more pods run at once than have to complete. */
static bool read_jobs(struct job *job, jv spec, int64_t jobs, struct rc_error *err)
{
	int64_t at_once = 1, completions = 0, pods;
	size_t before = job->len;

	if (!read_count(spec, "parallelism", &at_once, err) ||
	    !read_count(spec, "completions", &completions, err))
		return false;
	if (jobs && completions > at_once)
		lose(job->run, &job->whole, "completions",
		     "not carried over: the request is for the pods that run at once");
	return rc_multiply(jobs, completions ? rc_min(at_once, completions) : at_once, &pods,
			   err) &&
	       add_group(job, spec, "template", pods, err) &&
	       (job->len == before || read_deadline(spec, &job->groups[before], err));
}

static bool read_replicated_job(struct job *job, jv group, struct rc_error *err)
{
	int64_t jobs = 1;

	if (rc_json_length(rc_json_get(group, "dependsOn")))
		lose(job->run, &job->whole, "dependsOn",
		     "not carried over: all components start together");
	return read_count(group, "replicas", &jobs, err) &&
	       (read_jobs(job, rc_json_get(rc_json_get(group, "template"), "spec"), jobs, err) ||
		rc_blame(err, "template.spec"));
}

static bool read_job_set(struct job *job, jv spec, struct rc_error *err)
{
	return read_each(job, spec, "replicatedJobs", read_replicated_job, err);
}

/* Of all the roles, only an MPIJob's workers are none unless it says how many. */
static bool read_roles(struct job *job, jv roles, bool is_mpi, struct rc_error *err)
{
	for (struct rc_json_member m = { .object = roles }; rc_json_next(&m);)
		if (!check_object(m.value, "replicas|template|restartPolicy", err) ||
		    (!(is_mpi && rc_choice("Worker", m.key) == 0 &&
		       !rc_json_has(m.value, "replicas")) &&
		     !read_replicas(job, m.value, err)))
			return rc_blame(err, "%s", m.key);
	return check_object(roles, NULL, err);
}

/* Each of Kubeflow's jobs has its roles under a key of its own, such as pytorchReplicaSpecs. */
static bool read_kubeflow(struct job *job, jv spec, struct rc_error *err)
{
	if (rc_json_length(rc_json_get(spec, "elasticPolicy")))
		lose(job->run, &job->whole, "elasticPolicy", "not carried over");
	for (struct rc_json_member m = { .object = spec }; rc_json_next(&m);)
		if (strstr(m.key, "ReplicaSpecs") &&
		    !read_roles(job, m.value, rc_after(m.key, "mpi"), err))
			return rc_blame(err, "%s", m.key);
	return read_deadline(rc_json_get(spec, "runPolicy"), &job->whole, err) ||
	       rc_blame(err, "runPolicy");
}

static bool read_trainer(struct job *job, jv trainer, struct rc_error *err)
{
	int64_t pods = 1;

	if (!rc_json_has(trainer, "numNodes"))
		lose(job->run, &job->whole, "numNodes",
		     "is left to the runtime, so the request is one pod's");
	if (!rc_json_has(trainer, "resourcesPerNode"))
		return rc_fail(err,
			       "has no resourcesPerNode, so only its runtime knows the request");
	return read_count(trainer, "numNodes", &pods, err) &&
	       add_group(job, trainer, "resourcesPerNode", pods, err);
}

static bool read_train_job(struct job *job, jv spec, struct rc_error *err)
{
	lose(job->run, &job->whole, "runtimeRef", "what the runtime adds is not known here");
	return read_member(job, spec, "trainer", read_trainer, err);
}

/* KubeRay holds the replicas within their bounds, and each has numOfHosts pods. */
static bool read_ray_workers(struct job *job, jv group, struct rc_error *err)
{
	int64_t replicas = 0, fewest = 0, most = RC_ENDLESS, hosts = 1, pods;

	if (rc_json_is(rc_json_get(group, "suspend"), JV_KIND_TRUE))
		return true;
	return read_count(group, "replicas", &replicas, err) &&
	       read_count(group, "minReplicas", &fewest, err) &&
	       read_count(group, "maxReplicas", &most, err) &&
	       read_count(group, "numOfHosts", &hosts, err) &&
	       rc_multiply(rc_min(rc_max(replicas, fewest), most), hosts, &pods, err) &&
	       add_group(job, group, "template", pods, err);
}

static bool read_ray_cluster(struct job *job, jv spec, struct rc_error *err)
{
	if (rc_json_is(rc_json_get(spec, "enableInTreeAutoscaling"), JV_KIND_TRUE))
		lose(job->run, &job->whole, "enableInTreeAutoscaling",
		     "not carried over: the request is for the pods that it starts with");
	return (add_group(job, rc_json_get(spec, "headGroupSpec"), "template", 1, err) ||
		rc_blame(err, "headGroupSpec")) &&
	       read_each(job, spec, "workerGroupSpecs", read_ray_workers, err);
}

static bool read_ray_job(struct job *job, jv spec, struct rc_error *err)
{
	if (rc_json_length(rc_json_get(spec, "clusterSelector")))
		return rc_fail_in(err, "clusterSelector",
				  "the job uses a cluster that exists (read that RayCluster)");
	return read_member(job, spec, "rayClusterSpec", read_ray_cluster, err) &&
	       read_deadline(spec, &job->whole, err) &&
	       add_group(job, spec, "submitterPodTemplate",
			 rc_json_length(rc_json_get(spec, "submitterPodTemplate")) > 0, err);
}

static bool read_ray_cron_job(struct job *job, jv spec, struct rc_error *err)
{
	return read_member(job, spec, "jobTemplate", read_ray_job, err);
}

static bool read_ray_service(struct job *job, jv spec, struct rc_error *err)
{
	return read_member(job, spec, "rayClusterConfig", read_ray_cluster, err);
}

static bool read_volcano(struct job *job, jv spec, struct rc_error *err)
{
	return read_each(job, spec, "tasks", read_replicas, err);
}

static const struct kind {
	const char *group, *names;
	read_fn *read_spec;
} kinds[] = {
	{ "jobset.x-k8s.io", "JobSet", read_job_set },
	{ "kubeflow.org", "PyTorchJob|TFJob|MPIJob|XGBoostJob|PaddleJob|JAXJob|MXJob",
	  read_kubeflow },
	{ "trainer.kubeflow.org", "TrainJob", read_train_job },
	{ "ray.io", "RayCluster", read_ray_cluster },
	{ "ray.io", "RayJob", read_ray_job },
	{ "ray.io", "RayCronJob", read_ray_cron_job },
	{ "ray.io", "RayService", read_ray_service },
	{ "batch.volcano.sh", "Job", read_volcano },
};

/* A job of several groups has no fields of its own, so each gets those of the whole. */
static bool read_job(struct rc_run *run, jv object, const struct kind *kind,
		     struct rc_request *request, struct rc_error *err)
{
	struct job job = { run, *request };
	jv spec = rc_json_get(object, "spec");

	if (!kind->read_spec(&job, spec, err) || !read_deadline(spec, &job.whole, err))
		return rc_blame(err, "spec");
	if (!job.len)
		return rc_fail_in(err, "spec", "the job has no pods");

	struct rc_list lost = rc_items(&job.whole, RC_LOST);
	int64_t seconds = rc_number(&job.whole, RC_TIME);
	for (size_t i = 0; i < lost.len; i++)
		rc_note_loss(&run->arena, job.groups, lost.items[i].text);
	for (struct rc_request *group = job.groups; seconds && group < job.groups + job.len;
	     group++)
		if (!rc_has(group, RC_TIME) || seconds < rc_number(group, RC_TIME))
			rc_set_number(group, RC_TIME, seconds);
	*request = job.len == 1 ? *job.groups
				: (struct rc_request){ .components = job.groups,
						       .component_count = job.len,
						       .place = request->place };
	return true;
}

/* Knative's Service does run pods. */
static bool runs_nothing(const char *group, const char *kind)
{
	return (rc_choice(IDLE_KINDS, kind) >= 0 && !rc_after(group, "serving.")) ||
	       rc_choice(IDLE_GROUPS, group) >= 0;
}

static bool read_items(struct sink *sink, const struct rc_json_record *json, struct rc_error *err)
{
	for (struct child e = { rc_json_get(json->object, "items") }; next_child(&e);) {
		if (!read_k8s(sink, &(struct rc_json_record){ e.value, json->place }, err))
			return blame_child(err, "items", &e);
		rc_end_record(sink->run);
	}
	return true;
}

bool read_k8s(struct sink *sink, const struct rc_json_record *json, struct rc_error *err)
{
	struct rc_request request = { .place = json->place };
	jv object = json->object;
	const char *kind = string_of(rc_json_get(object, "kind"));
	const char *version = string_of(rc_json_get(object, "apiVersion"));
	const char *group = rc_copy(&sink->run->arena, version, strcspn(version, "/"));

	if (runs_nothing(group, kind) || (strstr(kind, "List") && rc_json_has(object, "items"))) {
		rc_error_set(
			&sink->if_empty,
			"expected the resources of a container, a pod or a job, but the input has only objects that run nothing, such as this %.80s",
			kind);
		sink->if_empty.place = json->place;
		return runs_nothing(group, kind) || read_items(sink, json, err);
	}
	for (const struct kind *k = kinds; k < kinds + RC_LENGTH(kinds); k++)
		if (strcmp(group, k->group) == 0 && rc_choice(k->names, kind) >= 0)
			return read_job(sink->run, object, k, &request, err) &&
			       sink_take_step(sink, &request, err);
	return check_object(object, NULL, err) && read_pods(sink->run, object, 1, &request, err) &&
	       sink_take_step(sink, &request, err);
}
