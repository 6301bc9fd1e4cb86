-- The base tables. An experiment's plan names its cells; results are kept by fingerprint, so a
-- cell whose fingerprint has no result is pending, and experiments share the work they have in
-- common. Large tables carry no keys, which would slow every write several times over.

create table effortdb_format (
    version integer not null,
    definitions varchar not null,  -- a digest of the SQL behind the views that the file holds
);

create table experiments (
    experiment varchar primary key,
    description varchar not null default '',
    study varchar,  -- the study's TOML text; null when every prediction was imported
    definition varchar,  -- JSON: the study's settings, with `extends` resolved
    origin varchar,  -- the study file, relative to the database; tells same-named studies apart
    seed bigint not null default 1,
    scheme varchar not null default 'loo',  -- loo, kfold, chronological or imported
    validation varchar not null default 'leave-one-out',  -- the scheme in words
    protocol varchar not null default 'nested',  -- nested or published
    inner_folds integer not null default 3,
    alpha double not null default 0.05,
    test varchar not null default 'signed_rank',  -- or rank_sum
    correction varchar not null default 'none',  -- or holm, or bh
    design varchar not null default 'blocked',  -- or oneway; for Scott-Knott
    strict_pred boolean not null default false,  -- Pred25 counts MRE < 0.25, not <= 0.25
    self_guess boolean not null default false,  -- a project may guess itself (Langdon et al.)
    -- agree: a win needs the test's ranks and the measure to agree; measure: the measure decides
    direction varchar not null default 'agree',
    measures varchar[],  -- those that the leaderboard counts; null for the usual ones
    control varchar,  -- the method that the others are tested against
    rope double not null default 0.01,  -- a difference in SA that does not matter
    levels double[] not null default [],  -- of the prediction intervals
    checksum varchar,  -- of the plan's rows, to notice edits by other programs
);

create table custom_measures (
    experiment varchar not null,
    measure varchar not null,
    expression varchar not null,  -- one SQL aggregate over the columns of `errors`
    better varchar not null,  -- lower or higher
    vector varchar not null,  -- the per-project error that its pairwise tests use
    primary key (experiment, measure),
);

create table datasets (
    experiment varchar not null,
    dataset varchar not null,
    position integer not null,
    digest varchar not null,  -- of the projects' features, efforts and dates
    target varchar not null,
    unit varchar not null default '',
    credit varchar not null default '',
    origin varchar not null default '',
    features struct(name varchar, kind varchar, levels varchar[])[] not null default [],
    left_out struct(name varchar, reason varchar)[] not null default [],
    accepted varchar[] not null default [],  -- leaking or late features
    assumption varchar,  -- what the validation had to assume about this dataset
    optimistic boolean not null default false,
    synthetic boolean not null default false,
    restricted boolean not null default false,
    texts varchar[] not null default [],  -- the names of the columns of free text
    group_column varchar,  -- the column that the validation goes by
    expert_column varchar,  -- the column of the team's own estimates
    ordered boolean not null default false,  -- the rows are in the order of the work
    donors varchar[] not null default [],  -- the experiment's datasets that it is estimated from
    is_donor boolean not null default false,  -- only trained on: no splits, no cells, in no view
    set_at_start boolean not null default false,  -- the target is known when the work starts
    primary key (experiment, dataset),
);

create table projects (
    experiment varchar not null,
    dataset varchar not null,
    project integer not null,  -- counts from 1
    label varchar,
    actual double not null,
    started double,
    finished double,
    feature_values double[],  -- in the order of datasets.features; a category's position in levels
    texts varchar[],  -- in the order of datasets.texts
    group_name varchar,
    expert double,
);

-- One row per project and repeat. A tested project's training rows are those of the same repeat
-- with position in [train_from, train_to) that are not in its own fold.
create table splits (
    experiment varchar not null,
    dataset varchar not null,
    repeat integer not null,  -- counts from 1
    project integer not null,
    fold integer,  -- counts from 1 within a repeat; null for a project that is never tested
    position integer not null,  -- counts from 0
    train_from integer,
    train_to integer,
);

create table methods (
    experiment varchar not null,
    method varchar not null,
    position integer not null,
    kind varchar not null,  -- single, tuned, ensemble, imported, or candidate (not a contestant)
    preprocessor varchar,  -- its preprocessors' names joined by +, or none; null without a learner
    learner varchar,
    parent varchar,  -- the tuned method that a candidate belongs to
    description varchar not null default '',
    definition varchar,  -- JSON; for an imported method, its files' numbers of the repeats
    primary key (experiment, method),
);

create table cells (
    experiment varchar not null,
    dataset varchar not null,
    method varchar not null,
    fingerprint varchar not null,
    fitted_folds integer,  -- fewer than all where later repeats are copies of the first; null: all
);

create table runs (
    run_id varchar primary key,
    experiment varchar not null,
    command varchar not null,  -- run, rerun or import
    study varchar,
    seed bigint,
    versions map(varchar, varchar) not null,
    platform varchar not null,
    started_at timestamp not null,  -- UTC, like every time here
    last_result_at timestamp,
);

-- One row per fingerprint. A failed result has an error and no predictions.
create table results (
    result_id integer not null,
    fingerprint varchar not null,
    run_id varchar not null,
    error varchar,
    traceback varchar,
    digest varchar,  -- of the predictions
    needs varchar[] not null default [],  -- fingerprints of the results that it was built from
    has_inner boolean not null default false,
    seconds double not null,
    computed_at timestamp not null,
    levels double[] not null default [],  -- of its intervals, which some predictions may lack
    base varchar,  -- its fingerprint without `files`; an ensemble's without its members' names
    -- the user's files that its fit read or looked for, each with a digest, or null if absent
    files struct(path varchar, is_read boolean, state varchar)[] not null default [],
    checksum varchar,  -- of the result's rows, to notice edits by other programs
    -- the part of `seconds` that went on inner predictions which only ensembles use
    inner_seconds double not null default 0,
);

create table predictions (
    result_id integer not null,
    repeat integer not null,
    fold integer not null,
    project integer not null,
    predicted double not null,  -- finite
);

-- The range that a prediction's actual effort is expected to fall in, at each level.
create table prediction_intervals (
    result_id integer not null,
    repeat integer not null,
    project integer not null,
    level double not null,
    low double not null,
    high double not null,
);

-- What the inner cross-validation predicted for a fold's training rows, in project order.
create table inner_predictions (
    result_id integer not null,
    repeat integer not null,
    fold integer not null,
    predicted double[] not null,
);

create table choices (
    result_id integer not null,
    repeat integer,  -- null, like fold, for a choice made on the whole dataset
    fold integer,
    kind varchar not null,  -- feature, parameter or member
    value varchar not null,  -- a feature's or member's name, or "k=4"
    weight double,  -- a member's share of the estimate; null under the median
    note varchar,  -- set when a member was kept although it did not beat guessing
    member integer,  -- a member's place in results.needs, from 1; it may since have another name
);
