-- Stand-ins for the base tables, over the arrays of one call. Datasets, methods and their sets
-- are numbers here, which group faster than names. `projects` stays empty, so that measures are
-- only rounded before they are ranked.
insert into experiments (experiment) values ('');

drop table datasets;
create view datasets as
select '' as experiment, dataset, false as optimistic,
from baselines;

drop table methods;
create view methods as
select '' as experiment, method, 'single' as kind,
from candidates;

drop table stored_guessing;
create view stored_guessing as
select '' as experiment, dataset, 1 as repeat, mae, sd, mae_5pct, [0] as project_errors,
from baselines;

create view estimates as
select
    '' as experiment,
    dataset,
    method,
    1 as repeat,
    project,
    project as fold,
    actual,
    predicted,
    '' as label,
    false as optimistic,
from batch;

alter table stored_clusters alter dataset type integer;
alter table stored_clusters alter method type integer;
alter table stored_clusters alter method_set type integer;
