-- One row per dataset that is not restricted: its tested projects, in the order of estimates.sql.
select
    dataset,
    list(repeat order by repeat, project) as repeats,
    list(project order by repeat, project) as projects,
    list(label order by repeat, project) as labels,
    list(actual order by repeat, project) as actual,
from splits
join projects using (experiment, dataset, project)
join datasets using (experiment, dataset)
where experiment = $experiment and fold is not null and not restricted
group by dataset
order by dataset
