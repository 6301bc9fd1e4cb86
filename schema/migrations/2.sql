-- From format 1 to format 2. It also runs on the tables of a format 1 replication package.

alter table experiments add direction varchar not null default 'agree';
alter table experiments add measures varchar[];
alter table experiments add control varchar;
alter table experiments add rope double not null default 0.01;
alter table experiments add levels double[] not null default [];
alter table experiments add checksum varchar;
-- Format 1 knew one rule for wins, and its experiments keep the ranking that they had.
update experiments set direction = 'measure';

alter table datasets add texts varchar[] not null default [];
alter table datasets add group_column varchar;
alter table datasets add expert_column varchar;
alter table datasets add ordered boolean not null default false;
alter table datasets add donors varchar[] not null default [];
alter table datasets add is_donor boolean not null default false;
alter table datasets add set_at_start boolean not null default false;

alter table projects add texts varchar[];
alter table projects add group_name varchar;
alter table projects add expert double;

alter table cells add fitted_folds integer;

alter table results add levels double[] not null default [];
alter table results add base varchar;
alter table results add files struct(path varchar, is_read boolean, state varchar)[]
    not null default [];
alter table results add checksum varchar;
alter table results add inner_seconds double not null default 0;

alter table choices add member integer;

create table prediction_intervals (
    result_id integer not null,
    repeat integer not null,
    project integer not null,
    level double not null,
    low double not null,
    high double not null,
);
